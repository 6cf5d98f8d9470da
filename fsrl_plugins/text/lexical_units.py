"""Looks words up among the lexical units of a lexicon, without tags or gold lemmas."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, compress, count
from typing import NamedTuple, Optional

import numpy
from numpy import ndarray

from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.ragged import Tables, as_bytes
from fsrl_plugins.text import CACHED_WORDS
from fsrl_plugins.text.lemmas import forms

PARTS_OF_SPEECH = ("v", "n", "a", "adv", "prep", "num", "scon", "other")
_VERB = PARTS_OF_SPEECH.index("v")
# How a unit matches a target: for each part of speech, as written or inflected; or in part.
IN_PART = 2 * len(PARTS_OF_SPEECH)
MATCH_KINDS = IN_PART + 1
# How far a target may run on from its first word.
REACH = 7
# A word's hints are bits: the words in reach that may continue it, its kinds of match, and
# whether it may continue an earlier word.
_CONTINUES = 1 << (REACH + MATCH_KINDS)
HINT_BITS = REACH + MATCH_KINDS + 1

_NOTE = re.compile(r"\(.*?\)|\[.*?\]")  # brush [hair].v, take (someone's) life.idio


class _Unit(NamedTuple):
    words: tuple[str, ...]
    frame: int
    part_of_speech: int


class _Phrases(NamedTuple):
    """The units of several words that a word may start, and how far on a second word may be."""

    reach: int
    by_second_word: dict[str, list[_Unit]]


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
        self._starting = lru_cache(maxsize=CACHED_WORDS)(self._starting_with)

    def look_up(self, words: Sequence[str], stops: Sequence[int]) -> tuple[ndarray, Tables]:
        """
        Each word's hints, and a row for each unit that may start there: a bit for each of the next
        words that it takes in, its frame, and the kind of match. `stops` has where each word's
        sentence ends.
        """
        hints, matches, own_forms, phrases = map(
            list, zip(*map(self._starting, words), strict=True)
        )
        for index in compress(count(), phrases):
            reach, by_second_word = phrases[index]
            following = own_forms[index + 1 : min(index + 1 + reach, stops[index])]
            for second in by_second_word.keys() & chain.from_iterable(following):
                for phrase in by_second_word[second]:
                    within = own_forms[index + 1 : min(index + 1 + REACH, stops[index])]
                    if not (steps := _steps_to_rest(phrase, within)):
                        continue
                    rest = [index + 1 + step for step in steps]
                    inflected = phrase.words != (words[index], *(words[later] for later in rest))
                    joined = sum(1 << step for step in steps)
                    kind = 2 * phrase.part_of_speech + inflected
                    matches[index] += as_bytes([(joined, phrase.frame, kind)])
                    hints[index] |= joined
                    for later in rest:
                        hints[later] |= _CONTINUES
        return numpy.array(hints), Tables.from_bytes(matches, columns=3)

    def frames_of(self, target: Sequence[str]) -> set[int]:
        """Those that list these words as one unit."""
        _, (rows, lengths) = self.look_up(target, [len(target)] * len(target))
        whole, first = (1 << len(target) - 1) - 1, rows[: lengths[0]].tolist()
        return {frame for joined, frame, kind in first if joined == whole and kind != IN_PART}

    def _starting_with(self, word: str) -> tuple[int, bytes, frozenset[str], Optional[_Phrases]]:
        found = set(self._matches(word))
        if "-" in word:
            parts = word.split("-")
            found |= {(frame, IN_PART) for part in parts for frame, _ in self._matches(part)}
        kinds = sum({1 << kind for _, kind in found})
        reach, by_second_word = 1, defaultdict(list)
        for unit in self._units(word):
            if len(unit.words) > 1:
                by_second_word[unit.words[1]].append(unit)
                reach = REACH if unit.part_of_speech == _VERB else reach
        phrases = _Phrases(reach, by_second_word) if by_second_word else None
        return kinds << REACH, as_bytes((0, *match) for match in found), forms(word), phrases

    def _matches(self, word: str) -> list[tuple[int, int]]:
        return [
            (unit.frame, 2 * unit.part_of_speech + (unit.words[0] != word))
            for unit in self._units(word)
            if len(unit.words) == 1
        ]

    def _units(self, first_word: str) -> list[_Unit]:
        return [unit for form in forms(first_word) for unit in self._by_first_word.get(form, ())]


def _steps_to_rest(phrase: _Unit, following: Sequence[frozenset[str]]) -> list[int]:
    """Where the phrase's other words are. Only a verb may be parted from them: "gave it up"."""
    steps: list[int] = []
    for step, own_forms in enumerate(following):
        if phrase.words[1 + len(steps)] in own_forms:
            steps.append(step)
            if 1 + len(steps) == len(phrase.words):
                return steps
        elif phrase.part_of_speech != _VERB:
            break
    return []
