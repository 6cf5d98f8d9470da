"""What an encoder that reads lower case would miss: "Rob" is a name, except in a headline."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from fsrl_plugins.text import CACHED_WORDS

# Headlines leave these in lower case.
_MINOR_WORDS = frozenset(
    [
        "a",
        "an",
        "the",
        "and",
        "but",
        "or",
        "nor",
        "as",
        "at",
        "by",
        "for",
        "from",
        "in",
        "into",
        "of",
        "on",
        "to",
        "with",
        "vs",
        "'s",
        "n't",
    ]
)


class _Shape(IntEnum):
    MINOR = 0
    LOWER = 1
    CAPITALISED = 2
    UPPER = 3
    MIXED = 4
    UNCASED = 5


class _Style(IntEnum):
    NO_CAPITALS = 0
    PROSE = 1
    HEADLINE = 2


SHAPES = len(_Shape) * len(_Style)
_WITH_CAPITALS = {_Shape.CAPITALISED, _Shape.UPPER, _Shape.MIXED}


def shapes_of(words: Sequence[str]) -> list[int]:
    """Each word's case, together with the case of its sentence."""
    shapes = list(map(_shape, words))
    if _WITH_CAPITALS.isdisjoint(shapes):
        style = _Style.NO_CAPITALS
    else:
        style = _Style.PROSE if _Shape.LOWER in shapes else _Style.HEADLINE
    offset = style * len(_Shape)
    return [offset + shape for shape in shapes]


def as_headline(word: str) -> str:
    return word if word in _MINOR_WORDS else word[:1].upper() + word[1:]


@lru_cache(maxsize=CACHED_WORDS)
def _shape(word: str) -> _Shape:
    if word.islower():
        return _Shape.MINOR if word in _MINOR_WORDS or not word[0].isalpha() else _Shape.LOWER
    if word.istitle():
        return _Shape.CAPITALISED
    if word.isupper():
        return _Shape.UPPER
    return _Shape.UNCASED if word == word.lower() else _Shape.MIXED
