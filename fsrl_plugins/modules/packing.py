from functools import cached_property

import numpy
import torch
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.modules.transfers import send
from fsrl_plugins.ragged import spread, starts_of


class Packing:
    """Rows of tokens laid end to end, as (tokens, dim), so that nothing is spent on padding."""

    def __init__(self, lengths: ndarray, device: torch.device) -> None:
        self.lengths, self.device = lengths, device
        self.starts = starts_of(lengths)
        self.rows, self.places = spread(lengths)
        self.width = max(int(lengths.max()), 1)

    @cached_property
    def mask(self) -> Tensor:
        """Shape: (rows, width)"""
        return send(numpy.arange(self.width) < self.lengths[:, None], self.device)

    def pad(self, packed: Tensor) -> Tensor:
        """(tokens, ...) -> (rows, width, ...). Padding repeats the first token."""
        return packed.index_select(0, self._tokens).unflatten(0, (-1, self.width))

    def pack(self, padded: Tensor) -> Tensor:
        slots = send(self.rows * padded.size(1) + self.places, self.device)
        return padded.flatten(0, 1).index_select(0, slots)

    @cached_property
    def _tokens(self) -> Tensor:
        tokens = numpy.zeros(len(self.lengths) * self.width, numpy.int64)
        tokens[self.rows * self.width + self.places] = numpy.arange(len(self.rows))
        return send(tokens, self.device)
