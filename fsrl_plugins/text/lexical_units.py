"""Looks words up among the lexical units of a lexicon, without tags or gold lemmas."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.text.lemmas import forms

PARTS_OF_SPEECH = ("v", "n", "a", "adv", "prep", "num", "scon", "other")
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
        self._starting = lru_cache(maxsize=2**16)(self._starting_with)

    def look_up(self, words: Sequence[str]) -> tuple[list[int], list[tuple[int, ...]]]:
        """
        Each word's hints, and a row for each unit that a target may be: its first word, a bit for
        each of the next words that it takes in, its frame, and the kind of match.
        """
        hints = [0] * len(words)
        matches: list[tuple[int, ...]] = []
        for index, word in enumerate(words):
            kinds, candidates, phrases = self._starting(word)
            hints[index] |= kinds << REACH
            matches += [(index, 0, frame, kind) for frame, kind in candidates]
            for phrase in phrases:
                if steps := _steps_to_rest(phrase, words[index + 1 : index + 1 + REACH]):
                    rest = [index + 1 + step for step in steps]
                    inflected = phrase.words != (word, *(words[later] for later in rest))
                    joined = sum(1 << step for step in steps)
                    kind = 2 * phrase.part_of_speech + inflected
                    matches.append((index, joined, phrase.frame, kind))
                    hints[index] |= joined
                    for later in rest:
                        hints[later] |= _CONTINUES
        return hints, matches

    def frames_of(self, target: Sequence[str]) -> set[int]:
        """Those that list these words as one unit."""
        joined = (1 << len(target) - 1) - 1
        _, matches = self.look_up(target)
        return {row[2] for row in matches if row[:2] == (0, joined) and row[3] != IN_PART}

    def _starting_with(self, word: str) -> tuple[int, list[tuple[int, int]], list[_Unit]]:
        found = set(self._matches(word))
        if "-" in word:
            parts = word.split("-")
            found |= {(frame, IN_PART) for part in parts for frame, _ in self._matches(part)}
        kinds = sum({1 << kind for _, kind in found})
        return kinds, sorted(found), [unit for unit in self._units(word) if len(unit.words) > 1]

    def _matches(self, word: str) -> list[tuple[int, int]]:
        return [
            (unit.frame, 2 * unit.part_of_speech + (unit.words[0] != word))
            for unit in self._units(word)
            if len(unit.words) == 1
        ]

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
