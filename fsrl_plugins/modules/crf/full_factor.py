"""The factor that joins all the roles of a frame, in CP form (Ai and Tu, Eq. 13 to 17)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class FactorTerms(NamedTuple):
    """
    Eq. 14 for role i, span (s, e) and rank r, where E is the position of the first end:

        x[i, s, e, r] = 1 + roles[i, r] * (boundaries[s, r] + boundaries[E + e, r])

    The score of Eq. 13 is the sum over r of gates[r] times the product of x over the roles.
    """

    gates: Tensor  # Shape: (rank,)
    roles: Tensor  # Shape: (batch, roles, rank). Zero for padding, whose x is then 1.
    boundaries: Tensor  # Shape: (batch, 2(1 + words), rank): the starts, then the ends.

    def message(self, marginals: Tensor) -> Tensor:
        """Eq. 17, less a constant for each role. In and out: (batch, roles, 2(1 + words))."""
        expected = 1 + self.roles * (marginals @ self.boundaries)
        weights = self.gates * product_of_others(expected) * self.roles
        return weights @ self.boundaries.transpose(1, 2)


class FullFactor(nn.Module):
    """Each W^r is of rank one. docs/departures.md gives the reasons for this form."""

    def __init__(self, dim: int, rank: int) -> None:
        super().__init__()
        self.gates = nn.Parameter(torch.zeros(rank))
        self.role = nn.Linear(dim, rank)
        self.start = nn.Linear(dim, rank)
        self.end = nn.Linear(dim, rank)

    def forward(
        self, starts: Tensor, ends: Tensor, queries: Tensor, role_mask: Tensor
    ) -> FactorTerms:
        # Terms below 1/sqrt(m) keep a product of m factors near 1, however large m is.
        scale = role_mask * role_mask.sum(-1, keepdim=True).clamp(min=1).rsqrt()
        roles = self.role(queries).tanh() * scale.unsqueeze(-1)
        boundaries = torch.cat([self.start(starts), self.end(ends)], dim=1).tanh()
        return FactorTerms(self.gates, roles.to(self.gates), boundaries.to(self.gates))


def product_of_others(factors: Tensor) -> Tensor:
    """For each index of dimension 1, the product over the rest. Any factor may be zero."""
    ones = torch.ones_like(factors[:, :1])
    before = torch.cat([ones, factors[:, :-1]], dim=1).cumprod(1)
    after = torch.cat([ones, factors[:, 1:].flip(1)], dim=1).cumprod(1).flip(1)
    return before * after
