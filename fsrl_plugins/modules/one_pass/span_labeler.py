"""Finds any number of arguments, and labels each from one small set."""

from typing import NamedTuple

import numpy
import torch
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules.crf.span_decoding import RoleSpans, likeliest, take_likeliest
from fsrl_plugins.modules.crf.span_distributions import MASKED
from fsrl_plugins.modules.one_pass.targets import means
from fsrl_plugins.modules.transfers import Steps, rows_at, send
from fsrl_plugins.ragged import spread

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

    def probabilities(self) -> Tensor:
        """Of each span: the mean of what its first word and its last give it."""
        return (self.by_start.exp() + self.by_end.exp()) / 2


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

    def loss(self, vectors: Tensor, free: ndarray, taught: ndarray, gold: ndarray) -> Tensor:
        """
        Each row of `gold` is a target, a label, and a first and last word. `taught` (targets,)
        marks those whose arguments are all there. A span that holds its target teaches nothing.
        """
        scores = self(vectors, send(free, vectors.device))
        target, label, first, last = gold.T.copy()
        is_none = numpy.stack([free & taught[:, None]] * 2)
        is_none[0, target, first] = is_none[1, target, last] = False
        none = torch.stack([scores.starts_none, scores.ends_none]) * send(is_none, vectors.device)
        spans = _at(scores.by_start + scores.by_end, target, first, last)
        labels = self._labels(vectors, target, first, last)
        right = labels.gather(1, send(label[:, None], vectors.device))
        return -0.5 * ((spans * (spans > MASKED / 2)).sum() + none.sum()) - right.sum()

    def decode(
        self, vectors: Tensor, free: ndarray, threshold: float, repeatable: ndarray
    ) -> Steps[RoleSpans]:
        """The labelled spans above `threshold`, from the likeliest down and without overlap."""
        spans = self(vectors, send(free, vectors.device)).probabilities()
        return self._label_likely(vectors, spans, threshold, repeatable)

    def _label_likely(
        self, vectors: Tensor, spans: Tensor, threshold: float, repeatable: ndarray
    ) -> Steps[RoleSpans]:
        (is_likely,) = yield [spans > threshold]
        target, first, last = numpy.unravel_index(numpy.flatnonzero(is_likely), is_likely.shape)
        labels = self._labels(vectors, target, first, last).exp()
        probabilities, roles = yield likeliest(
            labels * _at(spans, target, first, last).unsqueeze(1), threshold
        )
        index, _ = where = (probabilities > threshold).nonzero()
        candidates = RoleSpans(
            target[index], roles[where], first[index], last[index], probabilities[where]
        )
        return take_likeliest(candidates, False, repeatable)

    def _labels(self, vectors: Tensor, target: ndarray, first: ndarray, last: ndarray) -> Tensor:
        """Log-probabilities, from each span's first word, its last, and the mean of all."""
        flat, offsets = vectors.flatten(0, 1), target * vectors.size(1)
        span, steps = spread(last - first + 1)
        inside = rows_at(flat, (offsets + first)[span] + steps).float()
        edges = [rows_at(flat, offsets + edge).float() for edge in (first, last)]
        features = torch.cat([*edges, means(inside, span, len(target))], dim=1)
        return self.label(features).float().log_softmax(1)


def _at(table: Tensor, *index: ndarray) -> Tensor:
    return rows_at(table.flatten(), numpy.ravel_multi_index(index, table.shape))
