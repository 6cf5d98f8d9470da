"""Reads the lexicon: one file for each frame."""

import re
from collections.abc import Iterable, Iterator

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.framenet.release import Release
from fsrl_plugins.formats.framenet.xml import File, attribute, parse
from fsrl_plugins.lexicon import FrameEntry, Lexicon, Phrase

# A definition's markup is escaped text, and not always well formed, so no XML parser takes it.
_EXAMPLE = re.compile(r"<ex>.*?</ex>", re.DOTALL)
_MENTION = re.compile(r"<fen>(.*?)</fen>", re.DOTALL)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def read_lexicon(release: Release) -> Lexicon:
    lexicon = Lexicon.of(_read_frame(file) for file in release.files("frame"))
    if not lexicon:
        raise InputError("the release's frame/ folder has no XML file", release.name)
    return lexicon


def _read_frame(file: File) -> FrameEntry:
    root = parse(file, "frame")
    roles = {
        attribute(role, "name", file): attribute(role, "coreType", file)
        for role in root.iterchildren("{*}FE")
    }
    return FrameEntry(
        attribute(root, "name", file),
        roles,
        tuple(_phrases(root.findtext("{*}definition", ""), roles)),
        tuple(attribute(unit, "name", file) for unit in root.iterchildren("{*}lexUnit")),
    )


def _phrases(definition: str, roles: Iterable[str]) -> Iterator[Phrase]:
    # Mentions are loosely spelt: `Injured_Party` for `Injured_party`.
    by_spelling = {_spelling(role): role for role in roles}
    for index, part in enumerate(_MENTION.split(_EXAMPLE.sub(" ", definition))):
        text = " ".join(_TAG.sub(" ", part).split())
        if text:
            is_mention = index % 2 == 1
            yield Phrase(text, by_spelling.get(_spelling(text)) if is_mention else None)


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()
