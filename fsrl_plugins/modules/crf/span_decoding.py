"""Picks the spans of roles from their distributions."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Optional

import numpy
import torch
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.modules.crf.span_distributions import SpanDistribution
from fsrl_plugins.modules.transfers import Steps, fetch
from fsrl_plugins.ragged import spread

# How many of its best spans a role may fall back on, when another role has taken their words.
CANDIDATES = 4


class RoleSpan(NamedTuple):
    role: int
    first_word: int
    last_word: int
    probability: float


class RoleSpans(NamedTuple):
    """The spans of many targets, as columns."""

    targets: ndarray
    roles: ndarray
    firsts: ndarray
    lasts: ndarray
    probabilities: ndarray

    def some(self, which: ndarray) -> "RoleSpans":
        return RoleSpans(*(column[which] for column in self))

    def by_target(self, count: int) -> list[list[RoleSpan]]:
        spans: list[list[RoleSpan]] = [[] for _ in range(count)]
        for target, *span in zip(*(column.tolist() for column in self), strict=True):
            spans[target].append(RoleSpan(*span))
        return spans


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
    allowed, probabilities, flat = fetch([best > null, best.detach().exp(), spans])
    target, role, _ = where = allowed.nonzero()
    first, last = divmod(flat[where], words)
    candidates = RoleSpans(target, role, first, last, probabilities[where])
    return take_likeliest(candidates, allow_overlap).by_target(len(table))


def decode_likely_spans(
    distributions: Sequence[SpanDistribution], role_mask: Tensor, threshold: float
) -> Steps[RoleSpans]:
    """
    Takes the spans that are likelier than `threshold`, from the likeliest down and without overlap.
    Each of the `distributions` gives one span at most for each role. Time is linear in the words.
    """
    found, roles = [], role_mask.size(1)
    for distribution in distributions:
        by_boundary = distribution.marginals().unflatten(-1, (2, -1))[..., 1:]
        starts, ends = likeliest(by_boundary, threshold)[1].unbind(-2)
        among = distribution.among(starts + 1, ends + 1).exp() * role_mask[..., None, None]
        found.append((among, starts, ends))
    # Shape: (batch, distributions * roles, count, count)
    wanted = [torch.cat(parts, dim=1) for parts in zip(*found, strict=True)]
    return _take_likely(wanted, roles, threshold)


def _take_likely(wanted: list[Tensor], roles: int, threshold: float) -> Steps[RoleSpans]:
    probabilities, starts, ends = yield wanted
    target, role, start, end = where = (probabilities > threshold).nonzero()
    spans = RoleSpans(
        target, role, starts[target, role, start], ends[target, role, end], probabilities[where]
    )
    spans = take_likeliest(spans.some(spans.firsts <= spans.lasts))
    return spans._replace(roles=spans.roles % roles)


def likeliest(probabilities: Tensor, threshold: float) -> tuple[Tensor, Tensor]:
    """As many of the last dimension's as can lie above `threshold`, and their indices."""
    count = min(math.ceil(1 / threshold) - 1, probabilities.size(-1))
    return probabilities.topk(count) if count > 1 else probabilities.max(-1, keepdim=True)


def take_likeliest(
    candidates: RoleSpans, allow_overlap: bool = False, repeatable: Optional[ndarray] = None
) -> RoleSpans:
    """Each target's, from the likeliest down. `repeatable` marks the roles that may come twice."""
    spans = candidates.some(numpy.lexsort((-candidates.probabilities, candidates.targets)))
    # Each pair of one target's spans: a later one, and each of those before it.
    ranks = numpy.arange(len(spans.targets)) - spans.targets.searchsorted(spans.targets)
    later, steps = spread(ranks)
    earlier = later - 1 - steps
    clashes = spans.roles[later] == spans.roles[earlier]
    if repeatable is not None:
        clashes &= ~repeatable[spans.roles[later]]
    if not allow_overlap:
        apart = (spans.lasts[later] < spans.firsts[earlier]) | (
            spans.lasts[earlier] < spans.firsts[later]
        )
        clashes |= ~apart
    kept = numpy.ones(len(ranks), bool)
    for loser, winner in zip(later[clashes].tolist(), earlier[clashes].tolist(), strict=True):
        if kept[winner]:
            kept[loser] = False
    return spans.some(kept)
