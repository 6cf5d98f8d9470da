"""Lists of different lengths, laid end to end in one array."""

from array import array
from collections.abc import Iterable, Sequence, Sized
from itertools import chain
from typing import NamedTuple

import numpy
from numpy import ndarray


def lengths_of(lists: Iterable[Sized]) -> ndarray:
    return numpy.fromiter(map(len, lists), numpy.int64)


def starts_of(lengths: ndarray) -> ndarray:
    return lengths.cumsum() - lengths


def spread(lengths: ndarray) -> tuple[ndarray, ndarray]:
    """For each item, which list it is in and its place there."""
    owners = numpy.arange(len(lengths)).repeat(lengths)
    return owners, numpy.arange(len(owners)) - starts_of(lengths).repeat(lengths)


def flattened(lists: Iterable[Iterable[int]]) -> ndarray:
    return numpy.fromiter(chain.from_iterable(lists), numpy.int64)


def table(rows: Iterable[Iterable[int]], columns: int) -> ndarray:
    return flattened(rows).reshape(-1, columns)


def as_bytes(rows: Iterable[Iterable[int]]) -> bytes:
    """One table for `Tables.from_bytes`."""
    return array("q", chain.from_iterable(rows)).tobytes()


class Tables(NamedTuple):
    """A small table for each of many things."""

    rows: ndarray
    lengths: ndarray

    @classmethod
    def from_bytes(cls, tables: Sequence[bytes], columns: int) -> "Tables":
        """Joining the bytes of each is many times as quick as joining arrays."""
        rows = numpy.frombuffer(b"".join(tables), numpy.int64).reshape(-1, columns)
        return cls(rows, lengths_of(tables) // (rows.itemsize * columns))

    def of(self, things: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """For each row of these things: the thing's index among them, its place, and the row."""
        index, places = spread(self.lengths[things])
        return index, places, self.rows[starts_of(self.lengths)[things][index] + places]
