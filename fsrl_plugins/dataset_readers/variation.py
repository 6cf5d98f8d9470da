"""Varies the words of training sentences in ways that leave their labels right."""

import random
from collections.abc import Iterable

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.text.shapes import as_headline

_CASES = (str.lower, str.lower, str.upper, as_headline)
_LONGEST_NAME = 6


class Variation:
    """The shares are those of `OnePassReader`."""

    def __init__(self, lexicons: Iterable[Lexicon], recased: float, renamed: float) -> None:
        self._recased, self._renamed = recased, renamed
        entries = (entry for lexicon in lexicons for entry in lexicon.values()) if renamed else ()
        verbs = {unit[:-2] for e in entries for unit in e.lexical_units if unit.endswith(".v")}
        self._names = sorted(v.title() for v in verbs if v.isalpha() and len(v) <= _LONGEST_NAME)

    def __call__(self, words: list[str], sentence: Sentence) -> list[str]:
        if self._recased and random.random() < self._recased:
            return list(map(random.choice(_CASES), words))
        if not self._names:
            return words
        pieces = (piece for frame in sentence.frames or () for piece in frame.target)
        targets = {word for piece in pieces for word in sentence.word_range(piece)}
        return [
            random.choice(self._names)
            if _is_name(words, index) and index not in targets and random.random() < self._renamed
            else word
            for index, word in enumerate(words)
        ]


def _is_name(words: list[str], index: int) -> bool:
    word = words[index]
    return index > 0 and words[index - 1].islower() and word.istitle() and len(word) > 2
