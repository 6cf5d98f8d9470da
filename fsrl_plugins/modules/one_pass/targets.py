"""The targets of a batch, and what the reader says of them, in arrays on the host."""

from typing import NamedTuple, Optional

import numpy
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import rows_at, send
from fsrl_plugins.ragged import Tables


class Words(NamedTuple):
    vectors: Tensor  # Shape: (words, dim). Those of all the batch's rows, end to end.
    packing: Packing


class Targets(NamedTuple):
    rows: ndarray  # Shape: (targets,)
    members: ndarray  # Shape: (targets, words of a row). True at the target's words.
    frames: ndarray  # Shape: (targets,). `PADDING` where it is yet to be chosen.
    probabilities: ndarray  # Shape: (targets,)

    @property
    def firsts(self) -> ndarray:
        return self.members.argmax(1)

    def some(self, which: ndarray | slice) -> "Targets":
        return Targets(*(column[which] for column in self))

    def unnamed(self) -> "Targets":
        return self._replace(frames=numpy.full_like(self.frames, PADDING))

    def vectors(self, words: Words) -> Tensor:
        """The mean of each one's words."""
        index, places = self.members.nonzero()
        own = rows_at(words.vectors, words.packing.starts[self.rows[index]] + places)
        return means(own, index, len(self.rows))

    def following(self, reach: int) -> ndarray:
        """A bit for each of the `reach` words after its first that it takes in; -1 for more."""
        index, places = self.members.nonzero()
        steps = (places - self.firsts[index]).clip(max=reach + 1)
        bits = numpy.bincount(index, (1 << steps) >> 1, len(self.rows)).astype(numpy.int64)
        return numpy.where(bits >> reach, -1, bits)


class TaskInputs(NamedTuple):
    """What the reader gives a head."""

    hints: ndarray  # Shape: (words,). Bits, from the lexicon.
    matches: Tables  # The lexicon's candidates for each word.
    asked: ndarray  # Shape: (words,). Whether a target that starts there is to be found.
    given: Targets
    has_labels: ndarray  # Shape: (targets,). Whether the roles of each given one are known.
    taught: Optional[ndarray]  # Shape: (words,). True where all targets are labelled.
    # A row for each: its target, its role, how many spans of that role come before it, and its
    # first and last word in the row. Those are `PADDING` for a span outside the window.
    arguments: ndarray


def means(vectors: Tensor, groups: ndarray, count: int) -> Tensor:
    """The mean of the `vectors` of each of `count` groups."""
    sizes = numpy.bincount(groups, minlength=count).astype(numpy.float32)
    sums = vectors.new_zeros(count, vectors.size(1))
    sums = sums.index_add(0, send(groups, vectors.device), vectors)
    return sums / send(sizes[:, None], vectors.device)


def bits_of(numbers: ndarray, count: int) -> ndarray:
    """The lowest `count` of each one's bits, from the lowest up."""
    octets = numbers.astype("<u4")[:, None].view(numpy.uint8)
    return numpy.unpackbits(octets, axis=1, count=count, bitorder="little")
