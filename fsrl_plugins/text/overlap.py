"""Tells whether a sentence repeats one that is held out, however either is spelt or split."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

WORDS_IN_A_ROW = 8
_TREEBANK_BRACKET = re.compile("-[LR][RSC]B-")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_BETWEEN_WORDS = re.compile(r"[-/\s\u2010-\u2015]+")


class Overlap:
    """
    A sentence is `in` it if it has the letters and digits of a held-out one, or holds those of
    eight words in a row of one. So its own spaces, case, accents and punctuation play no part.
    """

    def __init__(self, held_out: Iterable[Sequence[str]]) -> None:
        self._wordings: set[str] = set()
        runs = defaultdict(set)
        for tokens in held_out:
            words = list(filter(None, map(_letters, _BETWEEN_WORDS.split(_plain(tokens)))))
            self._wordings.add("".join(words))
            for first in range(len(words) - WORDS_IN_A_ROW + 1):
                run = "".join(words[first : first + WORDS_IN_A_ROW])
                runs[run[:WORDS_IN_A_ROW]].add(run)  # No run is shorter than that.
        self._runs_by_start = {start: tuple(own) for start, own in runs.items()}

    def __contains__(self, tokens: Sequence[str]) -> bool:
        letters, runs = _letters(_plain(tokens)), self._runs_by_start
        return letters in self._wordings or any(
            letters.startswith(runs.get(letters[place : place + WORDS_IN_A_ROW], ()), place)
            for place in range(len(letters) - WORDS_IN_A_ROW + 1)
        )


def _plain(tokens: Sequence[str]) -> str:
    return unicodedata.normalize("NFKD", _TREEBANK_BRACKET.sub(" ", " ".join(tokens))).casefold()


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text)
