"""Picks the spans of roles from their distributions."""

import math
from collections.abc import Container, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from fsrl_plugins.modules.crf.span_distributions import SpanDistribution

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
    return _take(best > null, best, spans // words, spans % words, allow_overlap)


def decode_likely_spans(
    distributions: Sequence[SpanDistribution], role_mask: Tensor, threshold: float
) -> list[list[RoleSpan]]:
    """
    Takes the spans that are likelier than `threshold`, from the likeliest down and without overlap.
    Each of the `distributions` gives one span at most for each role. Time is linear in the words.
    """
    found = []
    for distribution in distributions:
        # No more starts than this can have a probability above the threshold, and no more ends.
        by_boundary = distribution.marginals().unflatten(-1, (2, -1))[..., 1:]
        count = min(math.ceil(1 / threshold) - 1, by_boundary.size(-1))
        starts, ends = by_boundary.topk(count).indices.unbind(-2)
        found.append((distribution.among(starts + 1, ends + 1), starts, ends))
    # Shape: (batch, distributions * roles, count, count)
    log_probs, starts, ends = (torch.cat(parts, dim=1) for parts in zip(*found, strict=True))
    firsts, lasts = torch.broadcast_tensors(starts.unsqueeze(-1), ends.unsqueeze(-2))
    is_role = role_mask.repeat(1, len(distributions))[..., None, None]
    likely = (log_probs > math.log(threshold)) & (firsts <= lasts) & is_role
    return [
        [span._replace(role=span.role % role_mask.size(1)) for span in spans]
        for spans in _take(likely, log_probs, firsts, lasts, allow_overlap=False)
    ]


def _take(
    allowed: Tensor, log_probs: Tensor, firsts: Tensor, lasts: Tensor, allow_overlap: bool
) -> list[list[RoleSpan]]:
    """All tensors have shape (batch, roles, ...)."""
    where = allowed.nonzero(as_tuple=True)
    candidates = torch.stack([*where[:2], firsts[where], lasts[where]], dim=1)
    return take_likeliest(candidates, log_probs[where].exp(), len(allowed), allow_overlap)


def take_likeliest(
    candidates: Tensor,
    probabilities: Tensor,
    rows: int,
    allow_overlap: bool = False,
    repeatable: Container[int] = (),
) -> list[list[RoleSpan]]:
    """Each of the `candidates` is a row, a role, and a first and last word."""
    probabilities, order = probabilities.sort(descending=True, stable=True)
    chosen: list[list[RoleSpan]] = [[] for _ in range(rows)]
    for (row, role, first, last), probability in zip(
        candidates[order].tolist(), probabilities.tolist(), strict=True
    ):
        for other in chosen[row]:
            overlaps = first <= other.last_word and other.first_word <= last
            if (other.role == role and role not in repeatable) or (overlaps and not allow_overlap):
                break
        else:
            chosen[row].append(RoleSpan(role, first, last, probability))
    return chosen
