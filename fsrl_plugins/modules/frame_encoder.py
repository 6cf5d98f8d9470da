"""The interface between an encoder and the span CRF."""

from typing import NamedTuple

from allennlp.common import Registrable
from torch import Tensor, nn


class EncodedTargets(NamedTuple):
    """One row for each target. Position 0 stands for the null span, and word `i` is at `i + 1`."""

    positions: Tensor  # Shape: (targets, 1 + words, dim)
    position_mask: Tensor  # Shape: (targets, 1 + words)
    roles: Tensor  # Shape: (targets, roles, dim)
    role_mask: Tensor  # Shape: (targets, roles)


class FrameEncoder(nn.Module, Registrable):
    """Gives vectors for words and roles. Its arguments are the tensors of its `FrameIndexer`."""

    def get_output_dim(self) -> int:
        raise NotImplementedError

    def forward(self, *inputs: Tensor) -> EncodedTargets:
        raise NotImplementedError
