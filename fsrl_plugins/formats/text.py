"""Finds the words and sentences of plain text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from fsrl_plugins.annotations import Span


def split_on_spaces(text: str) -> tuple[Span, ...]:
    return tuple(Span(*match.span()) for match in re.finditer(r"\S+", text))


def spans_of_joined(tokens: Sequence[str]) -> tuple[Span, ...]:
    """Where each token lies in `" ".join(tokens)`."""
    spans, start = [], 0
    for token in tokens:
        spans.append(Span(start, start + len(token)))
        start += len(token) + 1
    return tuple(spans)


def split_sentences(text: str) -> list[tuple[Span, ...]]:
    """The words of each sentence of `text`."""
    spaced = (
        tuple(Span(word.idx, word.idx + len(word)) for word in sentence if not word.is_space)
        for sentence in _english()(text).sents
    )
    return [words for words in spaced if words]


def cut_words(words: Iterable[Span], cuts: Sequence[int]) -> tuple[Span, ...]:
    """Splits each word at those of the sorted offsets `cuts` that lie inside it."""
    return tuple(
        Span(*edges)
        for start, end in words
        for edges in pairwise(
            [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
        )
    )


@cache
def _english() -> Any:
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline
