"""Finds the span that a record names by its text."""

import re
from collections import defaultdict
from functools import lru_cache

from fsrl_plugins.annotations import Span
from fsrl_plugins.errors import InputError

_WORD = re.compile(r"\w+")


def find_once(wanted: str, text: str) -> Span:
    """Whole words come before parts of words, so "it" occurs once in "it is with us"."""
    starts = _as_whole_words(wanted, text) or _anywhere(wanted, text)
    if not starts:
        raise InputError(f"{wanted!r} does not occur in the text")
    if len(starts) > 1:
        raise InputError(f"{wanted!r} occurs {len(starts)} times: give `start` and `end`")
    return Span(starts[0], starts[0] + len(wanted))


def _as_whole_words(wanted: str, text: str) -> list[int]:
    """Looks only where its rarest word is, since a long text may have thousands of targets."""
    index = _word_starts(text)
    rarest = min(_WORD.finditer(wanted), key=lambda word: len(index.get(word[0], ())), default=None)
    if rarest is None:
        starts = _anywhere(wanted, text)
    else:
        starts = [start - rarest.start() for start in index.get(rarest[0], ())]
    return [
        start
        for start in starts
        if start >= 0
        and text.startswith(wanted, start)
        and not (start and _WORD.match(text[start - 1]))
        and not _WORD.match(text[start + len(wanted) : start + len(wanted) + 1])
    ]


def _anywhere(wanted: str, text: str) -> list[int]:
    starts, start = [], -1
    while (start := text.find(wanted, start + 1)) >= 0:
        starts.append(start)
    return starts


@lru_cache(maxsize=1)
def _word_starts(text: str) -> dict[str, list[int]]:
    starts = defaultdict(list)
    for word in _WORD.finditer(text):
        starts[word[0]].append(word.start())
    return starts
