"""A second factor over all the roles of a frame, which scores the words that they cover."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.crf.full_factor import product_of_others


class CoverageTerms(NamedTuple):
    """A word scores `once` if any role covers it, and `each` for every role that does."""

    once: Tensor  # Shape: (batch, 1, words)
    each: Tensor  # Shape: (batch, 1, words)
    role_mask: Tensor  # Shape: (batch, roles, 1)

    def message(self, marginals: Tensor) -> Tensor:
        """In and out: (batch, roles, 2(1 + words))."""
        starts, ends = (part[..., 1:] for part in marginals.chunk(2, dim=-1))
        covered = ((starts - ends).cumsum(-1) + ends) * self.role_mask
        gains = self.each + self.once * product_of_others(1 - covered)
        # A sum over a span is a difference of running sums: a start term plus an end term.
        through = gains.cumsum(-1)
        null = torch.zeros_like(gains[..., :1])
        return torch.cat([null, gains - through, null, through], dim=-1)


class CoverageFactor(nn.Module):
    """Starts at zero, so that training starts from the first-order model."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.once, self.each = nn.Linear(dim, 1), nn.Linear(dim, 1)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, positions: Tensor, role_mask: Tensor) -> CoverageTerms:
        words = positions[:, 1:]
        once, each = (layer(words).to(layer.weight).mT for layer in (self.once, self.each))
        return CoverageTerms(once, each, role_mask.unsqueeze(-1))
