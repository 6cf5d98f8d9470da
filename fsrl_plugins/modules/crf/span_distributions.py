"""
Distributions over the spans of a sentence, whose scores are a start term plus an end term.

Scores have shape (batch, roles, 1 + words). Position 0 is the null span, which is written (0, 0).
"""

from typing import NamedTuple, Protocol

import torch
from torch import Tensor

# Finite, because the gradient of logcumsumexp is NaN at minus infinity.
MASKED = -1e6
# How far below the best a score may lie for float64 to hold its exponential.
_SPREAD = 600


class SpanDistribution(Protocol):
    def log_prob(self, spans: Tensor) -> Tensor:
        """(batch, roles, 2) first and last positions -> (batch, roles)."""

    def table(self) -> Tensor:
        """Log-probabilities for decoding, of shape (batch, roles, 1 + words, 1 + words)."""

    def among(self, starts: Tensor, ends: Tensor) -> Tensor:
        """Some rows and columns of the table, each (batch, roles, k). Start > end is no span."""

    def marginals(self) -> Tensor:
        """The probability of each start, then of each end: (batch, roles, 2(1 + words))."""


class SpanSoftmax:
    """A softmax over all spans (Eq. 9), in time and memory linear in the words."""

    def __init__(self, start: Tensor, end: Tensor, mask: Tensor) -> None:
        self._start, self._end = _masked(start, mask), _masked(end, mask)
        self._null = self._start[..., :1] + self._end[..., :1]
        ends_from_here = logcumsumexp(self._end[..., 1:].flip(-1)).flip(-1)
        self._by_start = torch.cat([self._null, self._start[..., 1:] + ends_from_here], dim=-1)
        self._log_total = self._by_start.logsumexp(-1, keepdim=True)

    def marginals(self) -> Tensor:
        by_end = self._end[..., 1:] + logcumsumexp(self._start[..., 1:])
        return (torch.cat([self._by_start, self._null, by_end], dim=-1) - self._log_total).exp()

    def log_prob(self, spans: Tensor) -> Tensor:
        return _sum_at(self._start, self._end, spans) - self._log_total.squeeze(-1)

    def table(self) -> Tensor:
        return _table(self._start - self._log_total, self._end)

    def among(self, starts: Tensor, ends: Tensor) -> Tensor:
        return _among(self._start - self._log_total, self._end, starts, ends)


class Mixture(NamedTuple):
    """What steps of size below 1 leave (Eq. 20)."""

    parts: list[SpanSoftmax]
    log_weights: list[float]

    def log_prob(self, spans: Tensor) -> Tensor:
        return self._mix([part.log_prob(spans) for part in self.parts])

    def table(self) -> Tensor:
        return self._mix([part.table() for part in self.parts])

    def among(self, starts: Tensor, ends: Tensor) -> Tensor:
        return self._mix([part.among(starts, ends) for part in self.parts])

    def marginals(self) -> Tensor:
        return self._mix([part.marginals().log() for part in self.parts]).exp()

    def _mix(self, log_probs: list[Tensor]) -> Tensor:
        weighted = [part + weight for part, weight in zip(log_probs, self.log_weights, strict=True)]
        return torch.stack(weighted).logsumexp(0)


class Pointers:
    """The baseline of Table 3: one softmax for the start and one for the end."""

    def __init__(self, start: Tensor, end: Tensor, mask: Tensor) -> None:
        self._start = _masked(start, mask).log_softmax(-1)
        self._end = _masked(end, mask).log_softmax(-1)

    def log_prob(self, spans: Tensor) -> Tensor:
        return _sum_at(self._start, self._end, spans)

    def table(self) -> Tensor:
        """The start is chosen first, so only the spans at the best start are candidates."""
        best = self._start.argmax(-1, keepdim=True)
        chosen = torch.full_like(self._start, -torch.inf)
        return _table(chosen.scatter(-1, best, self._start.gather(-1, best)), self._end)

    def among(self, starts: Tensor, ends: Tensor) -> Tensor:
        return _among(self._start, self._end, starts, ends)

    def marginals(self) -> Tensor:
        return torch.cat([self._start, self._end], dim=-1).exp()


def logcumsumexp(scores: Tensor) -> Tensor:
    """Exact, but for sums of masked scores alone. On a CPU it is three times as fast as torch's."""
    if not scores.is_cpu:
        return scores.logcumsumexp(-1)
    best = scores.detach().amax(-1, keepdim=True)
    below = scores - best
    if ((below < -_SPREAD) & (scores > MASKED)).any():
        return scores.logcumsumexp(-1)
    return below.clamp(min=-_SPREAD).double().exp().cumsum(-1).log().to(scores.dtype) + best


def _masked(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask.unsqueeze(1), MASKED)


def _sum_at(start: Tensor, end: Tensor, spans: Tensor) -> Tensor:
    return (start.gather(-1, spans[..., :1]) + end.gather(-1, spans[..., 1:])).squeeze(-1)


def _among(start: Tensor, end: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    return start.gather(-1, starts).unsqueeze(-1) + end.gather(-1, ends).unsqueeze(-2)


def _table(start: Tensor, end: Tensor) -> Tensor:
    size = start.size(-1)
    is_span = torch.ones(size, size, dtype=torch.bool, device=start.device).triu()
    is_span[0, 1:] = False
    return (start.unsqueeze(-1) + end.unsqueeze(-2)).masked_fill_(~is_span, -torch.inf)
