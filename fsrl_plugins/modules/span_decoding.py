"""Picks each role's span from a table of log-probabilities."""

from typing import NamedTuple

import torch
from torch import Tensor

# How many of its best spans a role may fall back on, when another role has taken their words.
CANDIDATES = 4


class RoleSpan(NamedTuple):
    role: int
    first_word: int
    last_word: int
    probability: float


def decode_spans(table: Tensor, role_mask: Tensor, allow_overlap: bool) -> list[list[RoleSpan]]:
    """
    Takes spans from the likeliest down, while one beats its role's null span. Each bars its role
    and, unless `allow_overlap` (which gives Eq. 10), its words.

    `table` has shape (batch, roles, 1 + words, 1 + words), with the null span at (0, 0).
    """
    words = table.size(-1) - 1
    null = table[:, :, 0, :1].masked_fill(~role_mask.unsqueeze(-1), torch.inf)
    # Shape: (batch, roles, candidates)
    best, spans = table[:, :, 1:, 1:].flatten(2).topk(min(CANDIDATES, words * words))
    where = (best > null).nonzero(as_tuple=True)
    log_probs, order = best[where].sort(descending=True, stable=True)
    columns = [*where[:2], spans[where] // words, spans[where] % words]
    candidates = torch.stack(columns, dim=1)[order].tolist()

    chosen: list[list[RoleSpan]] = [[] for _ in table]
    for (row, role, first, last), chance in zip(candidates, log_probs.exp().tolist(), strict=True):
        for other in chosen[row]:
            overlaps = first <= other.last_word and other.first_word <= last
            if other.role == role or (overlaps and not allow_overlap):
                break
        else:
            chosen[row].append(RoleSpan(role, first, last, chance))
    return chosen
