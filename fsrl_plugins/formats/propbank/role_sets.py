"""Reads PropBank's frame files: one for each family of words, with a role set for each sense."""

from collections.abc import Iterator
from pathlib import Path

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.xml import Element, attribute, parse
from fsrl_plugins.lexicon import FrameEntry, Lexicon, Phrase

_PARTS_OF_SPEECH = {"v": "v", "n": "n", "j": "a"}
# An alias such as make_sale, whose first word has a sense of its own.
_WITH_LIGHT_VERB = "l"
# The corpora give these a sense `.LV`, for which most have no role set.
_LIGHT_VERBS = ("do", "get", "give", "have", "hold", "keep", "make", "pay", "take")


def read_role_sets(folder: str) -> Lexicon:
    """`folder` is `frames/`, or the release that holds it."""
    inner = Path(folder, "frames")
    files = sorted((inner if inner.is_dir() else Path(folder)).glob("[!.]*.xml"))
    if not files:
        raise InputError("is no folder of PropBank's frame files, such as sell.xml", folder)
    lexicon = Lexicon.of(entry for file in files for entry in _read_file(file))
    for verb in _LIGHT_VERBS:
        name = f"{verb}.LV"
        lexicon.setdefault(name, FrameEntry(name, {}, (Phrase("light verb"),), (f"{verb}.v",)))
    return lexicon


def _read_file(file: Path) -> Iterator[FrameEntry]:
    for element in parse(file, "frameset").iter("roleset"):
        name = attribute(element, "id", file)
        roles = {
            f"ARG{number.upper()}": role
            for role in element.iterfind("roles/role")
            if (number := attribute(role, "n", file)).upper() != "M"
        }
        yield FrameEntry(
            name,
            dict.fromkeys(roles, "Core"),
            (Phrase(element.get("name", "")),),
            _aliases(element, name),
            {label: " ".join(role.get("descr", "").split()) for label, role in roles.items()},
            role_functions={label: role.get("f", "").upper() for label, role in roles.items()},
        )


def _aliases(role_set: Element, name: str) -> tuple[str, ...]:
    listed = [
        ("_".join(alias.text.lower().split()), _PARTS_OF_SPEECH.get(alias.get("pos", ""), "other"))
        for alias in role_set.iterfind("aliases/alias")
        if alias.text and alias.get("pos") != _WITH_LIGHT_VERB
    ]
    if (lemma := name.rpartition(".")[0].lower()) not in dict(listed):
        listed.append((lemma, "other"))
    return tuple(f"{lemma}.{tag}" for lemma, tag in dict.fromkeys(listed))
