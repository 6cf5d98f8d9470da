"""Finds any number of arguments, and labels each from one small set."""

from collections.abc import Container
from typing import NamedTuple

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.crf.span_decoding import RoleSpan, take_likeliest
from fsrl_plugins.modules.crf.span_distributions import MASKED

_PAIR_DIM = 64
_WIDEST = 32


class SpanScores(NamedTuple):
    """
    A word starts at most one argument, and ends at most one. So each word has two distributions,
    over the spans that it may start or end, and `none`. All four hold log-probabilities.
    """

    by_start: Tensor  # Shape: (targets, first word, last word)
    by_end: Tensor  # Shape: (targets, first word, last word)
    starts_none: Tensor  # Shape: (targets, words)
    ends_none: Tensor  # Shape: (targets, words)


class SpanLabeler(nn.Module):
    """A span scores its ends, their fit, its width and each word inside. None holds the target."""

    def __init__(self, dim: int, labels: int) -> None:
        super().__init__()
        self.ends = nn.Linear(dim, 2 * _PAIR_DIM)
        self.words = nn.Linear(dim, 5)
        self.widths = nn.Parameter(torch.zeros(_WIDEST + 1))
        self.label = nn.Sequential(nn.Linear(3 * dim, dim), nn.ReLU(), nn.Linear(dim, labels))
        nn.init.zeros_(self.words.weight)
        with torch.no_grad():
            self.words.bias[:] = torch.tensor([0, 0, 0, 4, 4])

    def forward(self, vectors: Tensor, free: Tensor) -> SpanScores:
        """`free` (targets, words) marks the words that an argument may hold."""
        as_first, as_last = self.ends(vectors).chunk(2, dim=2)
        first, last, inside, no_start, no_end = self.words(vectors).float().unbind(2)
        # A sum over a span is a difference of running sums.
        through, blocked = (inside / 4).cumsum(1), (~free).cumsum(1)
        places = torch.arange(free.size(1), device=free.device)
        widths = places - places.unsqueeze(1)
        scores = (
            (as_first @ as_last.mT).float() * _PAIR_DIM**-0.5
            + (first - through + inside / 4).unsqueeze(2)
            + (last + through).unsqueeze(1)
            + self.widths[widths.clamp(0, _WIDEST)]
        )
        is_span = (blocked.unsqueeze(2) == blocked.unsqueeze(1)) & free.unsqueeze(2) & (widths >= 0)
        scores = scores.masked_fill(~is_span, MASKED)
        by_start = torch.cat([no_start.unsqueeze(2), scores], dim=2).log_softmax(2)
        by_end = torch.cat([no_end.unsqueeze(2), scores.mT], dim=2).log_softmax(2)
        return SpanScores(by_start[..., 1:], by_end[..., 1:].mT, by_start[..., 0], by_end[..., 0])

    def loss(self, vectors: Tensor, free: Tensor, taught: Tensor, gold: Tensor) -> Tensor:
        """
        Each row of `gold` is a target, a label, and a first and last word. `taught` (targets,)
        marks those whose arguments are all there. A span that holds its target teaches nothing.
        """
        scores = self(vectors, free)
        target, _, first, last = gold.unbind(1)
        starts_none = (free & taught.unsqueeze(1)).float()
        ends_none = starts_none.clone()
        starts_none[target, first] = ends_none[target, last] = 0
        spans = scores.by_start[target, first, last] + scores.by_end[target, first, last]
        none = (scores.starts_none * starts_none).sum() + (scores.ends_none * ends_none).sum()
        labels = self._labels(vectors, target, first, last).gather(1, gold[:, 1:2])
        return -0.5 * (spans[spans > MASKED / 2].sum() + none) - labels.sum()

    def decode(
        self, vectors: Tensor, free: Tensor, threshold: float, repeatable: Container[int]
    ) -> list[list[RoleSpan]]:
        """The labelled spans above `threshold`, from the likeliest down and without overlap."""
        scores = self(vectors, free)
        spans = (scores.by_start.exp() + scores.by_end.exp()) / 2
        target, first, last = (spans > threshold).nonzero(as_tuple=True)
        labels = self._labels(vectors, target, first, last).exp()
        labelled = labels * spans[target, first, last].unsqueeze(1)
        index, label = (labelled > threshold).nonzero(as_tuple=True)
        candidates = torch.stack([target[index], label, first[index], last[index]], dim=1)
        return take_likeliest(candidates, labelled[index, label], len(free), False, repeatable)

    def _labels(self, vectors: Tensor, target: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """Log-probabilities, from each span's first word, its last, and the mean of all."""
        flat, offsets = vectors.flatten(0, 1), target * vectors.size(1)
        sizes = last - first + 1
        span = torch.repeat_interleave(sizes)
        steps = torch.arange(len(span), device=span.device) - (sizes.cumsum(0) - sizes)[span]
        inside = flat.index_select(0, (offsets + first)[span] + steps).float()
        means = (
            inside.new_zeros(len(sizes), flat.size(1)).index_add(0, span, inside) / sizes[:, None]
        )
        edges = [flat.index_select(0, offsets + edge).float() for edge in (first, last)]
        return self.label(torch.cat([*edges, means], dim=1)).float().log_softmax(1)
