"""Reads the lexicon: one file for each frame."""

import re
from collections.abc import Iterable, Iterator

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.framenet.release import Release
from fsrl_plugins.formats.xml import File, attribute, parse
from fsrl_plugins.lexicon import FrameEntry, Lexicon, Phrase

# A definition's markup is escaped text, and not always well formed, so no XML parser takes it.
_EXAMPLE = re.compile(r"<ex>.*?</ex>", re.DOTALL)
_MENTION = re.compile(r"<fen>(.*?)</fen>", re.DOTALL)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
# The other relations say in what order frames happen, or are notes to the reader.
_INHERITING = {"Inheritance", "Using", "Subframe", "Perspective_on", "Causative_of"}

_Parents = dict[str, dict[str, list[tuple[str, str]]]]


def read_lexicon(release: Release) -> Lexicon:
    parents = _read_parents(release)
    lexicon = Lexicon.of(_read_frame(file, parents) for file in release.files("frame"))
    if not lexicon:
        raise InputError("the release's frame/ folder has no XML file", release.name)
    return lexicon


def _read_parents(release: Release) -> _Parents:
    parents: _Parents = {}
    if (file := release.file("frRelation.xml")) is None:
        return parents
    for kind in parse(file, "frameRelations").iterchildren("{*}frameRelationType"):
        for frames in kind.iterchildren("{*}frameRelation"):
            if kind.get("name") not in _INHERITING:
                break
            own = parents.setdefault(attribute(frames, "subFrameName", file), {})
            for roles in frames.iterchildren("{*}FERelation"):
                own.setdefault(attribute(roles, "subFEName", file), []).append(
                    (
                        attribute(frames, "superFrameName", file),
                        attribute(roles, "superFEName", file),
                    )
                )
    return parents


def _read_frame(file: File, parents: _Parents) -> FrameEntry:
    root = parse(file, "frame")
    name = attribute(root, "name", file)
    roles = {
        attribute(role, "name", file): attribute(role, "coreType", file)
        for role in root.iterchildren("{*}FE")
    }
    return FrameEntry(
        name,
        roles,
        tuple(_phrases(root.findtext("{*}definition", ""), roles)),
        tuple(attribute(unit, "name", file) for unit in root.iterchildren("{*}lexUnit")),
        {
            attribute(role, "name", file): " ".join(
                phrase.text for phrase in _phrases(role.findtext("{*}definition", ""), ())
            )
            for role in root.iterchildren("{*}FE")
        },
        parents.get(name, {}),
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
