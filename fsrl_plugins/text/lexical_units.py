"""Looks words up among the lexical units of a lexicon, without tags or gold lemmas."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import simplemma

from fsrl_plugins.lexicon import Lexicon

PARTS_OF_SPEECH = ("v", "n", "a", "adv", "prep", "num", "scon", "other")
# How a unit matches a target: for each part of speech, as written or inflected; or in part.
_IN_PART = 2 * len(PARTS_OF_SPEECH)
MATCH_KINDS = _IN_PART + 1
# How far a target may run on from its first word.
REACH = 7
# A word's hints are bits: the words in reach that may continue it, its kinds of match, and
# whether it may continue an earlier word.
_CONTINUES = 1 << (REACH + MATCH_KINDS)
HINT_BITS = REACH + MATCH_KINDS + 1

_NOTE = re.compile(r"\(.*?\)|\[.*?\]")  # brush [hair].v, take (someone's) life.idio
# Participles and comparatives are often words of their own, which a lemmatiser leaves alone.
_INFLECTED = re.compile(r"(\w{2,})(?:ing|ed|est|er)")


class _Unit(NamedTuple):
    words: tuple[str, ...]
    frame: int
    part_of_speech: int


class LexicalUnits:
    """Frames are numbered in the order of the lexicon. Words are given in lower case."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._by_first_word: dict[str, list[_Unit]] = defaultdict(list)
        for frame, entry in enumerate(lexicon.values()):
            for name in entry.lexical_units:
                lemma, dot, tag = name.lower().rpartition(".")
                part = PARTS_OF_SPEECH.index(tag if dot and tag in PARTS_OF_SPEECH else "other")
                lemma = _NOTE.sub(" ", lemma if dot else tag).replace("_", " ")
                for spelling in {lemma, lemma.replace("-", " - ")}:
                    if words := tuple(spelling.split()):
                        self._by_first_word[words[0]].append(_Unit(words, frame, part))
        self.candidates = lru_cache(maxsize=2**16)(self._candidates)
        self._starting = lru_cache(maxsize=2**16)(self._starting_with)

    def hints(self, words: Sequence[str]) -> list[int]:
        hints = [0] * len(words)
        for index, word in enumerate(words):
            kinds, phrases = self._starting(word)
            hints[index] |= kinds << REACH
            for phrase in phrases:
                for step in _steps_to_rest(phrase, words[index + 1 : index + 1 + REACH]):
                    hints[index] |= 1 << step
                    hints[index + 1 + step] |= _CONTINUES
        return hints

    def _candidates(self, words: tuple[str, ...]) -> tuple[tuple[int, int], ...]:
        """The (frame, kind of match) of each unit that a target may be."""
        found = set(self._matches(words))
        parts = {part for word in words for part in word.split("-")}
        if parts != {words[0]}:
            found |= {(frame, _IN_PART) for part in parts for frame, _ in self._matches((part,))}
        return tuple(sorted(found))

    def _matches(self, words: tuple[str, ...]) -> list[tuple[int, int]]:
        return [
            (unit.frame, 2 * unit.part_of_speech + (unit.words != words))
            for unit in self._units(words[0])
            if len(unit.words) == len(words)
            and all(own in forms(word) for own, word in zip(unit.words, words, strict=True))
        ]

    def _starting_with(self, word: str) -> tuple[int, list[_Unit]]:
        kinds = sum({1 << kind for _, kind in self.candidates((word,))})
        return kinds, [unit for unit in self._units(word) if len(unit.words) > 1]

    def _units(self, first_word: str) -> list[_Unit]:
        return [unit for form in forms(first_word) for unit in self._by_first_word.get(form, ())]


def _steps_to_rest(phrase: _Unit, following: Sequence[str]) -> list[int]:
    """Where the phrase's other words are. Only a verb may be parted from them: "gave it up"."""
    steps: list[int] = []
    for step, word in enumerate(following):
        if phrase.words[1 + len(steps)] in forms(word):
            steps.append(step)
            if 1 + len(steps) == len(phrase.words):
                return steps
        elif PARTS_OF_SPEECH[phrase.part_of_speech] != "v":
            break
    return []


@lru_cache(maxsize=2**16)
def forms(word: str) -> frozenset[str]:
    """The word, and all that its lemma may be."""
    found = {word, simplemma.lemmatize(word, lang="en").lower() if word else word}
    if inflected := _INFLECTED.fullmatch(word):
        stem = inflected[1]
        found |= {stem, stem + "e", re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem)}
    return frozenset(found)
