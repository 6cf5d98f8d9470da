"""Finds the frames of a lexicon by their names or their words, as a person would type them."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.text.lemmas import loose_forms

_NOTE = re.compile(r"\(.*?\)|\[.*?\]")
_TAGGED = re.compile(r"(.+)\.([a-z]+)")
# Which parts of speech take an ending. Without this, "seller" would be a form of sell.v.
_TAGS_OF_ENDING = {"s": "n v", "ing": "v", "ed": "v", "er": "a adv", "est": "a adv"}
_SUGGESTIONS = 3


def search(lexicon: Lexicon, query: str) -> dict[str, list[str]]:
    """
    The frames that `query` finds, each with the lexical units that it matched. An exact name finds
    itself alone. Otherwise, names come first, then units as typed, then those that it is a form
    of. Where there are none, it finds the names that hold its words.
    """
    if not (words := _words(query)):
        raise InputError("give a word, a frame or a role set to look up")
    if query in lexicon:
        return {query: []}
    found: dict[str, list[str]] = {name: [] for name in lexicon if _words(name) == words}
    for _, name, unit in sorted(_matching_units(lexicon, query)):
        found.setdefault(name, []).append(unit)
    found = found or {name: [] for name in sorted(lexicon) if set(words) <= set(_words(name))}
    if not found:
        raise InputError(f"found no frame, role set or word {query!r}{_hint(lexicon, query)}")
    return found


def _matching_units(lexicon: Lexicon, query: str) -> Iterator[tuple[bool, str, str]]:
    """Whether the query is inflected, the frame, and the unit."""
    typed, wanted_tag = _parts(query)
    for name, entry in lexicon.items():
        for unit in entry.lexical_units:
            lemmas, tag = _parts(unit)
            if wanted_tag in ("", tag) and len(lemmas) == len(typed):
                pairs = zip(typed, lemmas, strict=True)
                if all(_is_form(word, lemma, tag) for word, lemma in pairs):
                    yield typed != lemmas, name, unit


def _is_form(word: str, lemma: str, tag: str) -> bool:
    if word == lemma or lemma not in loose_forms(word):
        return word == lemma
    endings = (ending for ending in _TAGS_OF_ENDING if word.endswith(ending))
    tags = _TAGS_OF_ENDING.get(next((e for e in endings if not lemma.endswith(e)), ""))
    return tags is None or tag in (*tags.split(), "", "idio", "other")


def _hint(lexicon: Lexicon, query: str) -> str:
    lemmas = (" ".join(_parts(unit)[0]) for one in lexicon.values() for unit in one.lexical_units)
    names, words = {" ".join(_words(name)): name for name in lexicon}, {w: w for w in lemmas}
    known = names | words if query.islower() else words | names
    near = get_close_matches(" ".join(_words(query)), known, _SUGGESTIONS)
    return f"; did you mean {' or '.join(repr(known[each]) for each in near)}?" if near else ""


def _parts(unit: str) -> tuple[list[str], str]:
    """The words of "give up.v", and its part of speech if it has one."""
    tagged = _TAGGED.fullmatch(unit := unit.strip().lower())
    lemma, tag = tagged.groups() if tagged else (unit, "")
    return _words(_NOTE.sub(" ", lemma)), tag


def _words(name: str) -> list[str]:
    return name.lower().replace("_", " ").replace("-", " ").split()
