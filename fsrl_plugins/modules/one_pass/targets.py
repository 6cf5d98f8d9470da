"""Finds the words that evoke frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.text.lexical_units import HINT_BITS, REACH


class Target(NamedTuple):
    """A row of the batch, and which of its words."""

    row: int
    words: tuple[int, ...]


class Targets(NamedTuple):
    rows: Tensor  # Shape: (targets,)
    members: Tensor  # Shape: (targets, words). True at the target's words.
    firsts: Tensor  # Shape: (targets,)
    vectors: Tensor  # Shape: (targets, dim). The mean of its words.

    @classmethod
    def of(cls, targets: Sequence[Target], words: Tensor) -> "Targets":
        index, rows, places = (
            torch.tensor([(i, row, word) for i, (row, own) in enumerate(targets) for word in own])
            .to(words.device)
            .unbind(1)
        )
        members = words.new_zeros(len(targets), words.size(1), dtype=torch.bool)
        members[index, places] = True
        sums = words.new_zeros(len(targets), words.size(2)).index_add(0, index, words[rows, places])
        starts = torch.tensor([(row, own[0]) for row, own in targets], device=words.device)
        return cls(starts[:, 0], members, starts[:, 1], sums / members.sum(1, keepdim=True))


class TargetFinder(nn.Module):
    """
    Decides for each word whether a target starts there, and then, for each of the next `REACH`
    words, whether it belongs to that target. So a target may have gaps.
    """

    def __init__(self, input_dim: int, hidden_dim: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Linear(input_dim, hidden_dim)
        self.hints = nn.Linear(HINT_BITS, hidden_dim, bias=False)
        self.dropout = Dropout(dropout)
        self.start = nn.Linear(hidden_dim, 1)
        self.first = nn.Linear(hidden_dim, hidden_dim // 4)
        self.later = nn.Linear(hidden_dim, hidden_dim // 4, bias=False)
        # One for each step, without and with the lexicon's hint.
        self.steps = nn.Embedding(2 * REACH, hidden_dim // 4)
        self.joins = nn.Linear(hidden_dim // 4, 1)
        nn.init.constant_(self.joins.bias, -4.0)

    def loss(
        self, words: Tensor, hints: Tensor, mask: Tensor, asked: Tensor, gold: Sequence[Target]
    ) -> Tensor:
        """`asked` (batch, words) marks the words that are known to start a target, or not to."""
        hidden = self._hidden(words, hints)
        starts = numpy.zeros(hints.shape, numpy.float32)
        joined = numpy.zeros((len(gold), REACH), numpy.float32)
        for index, (row, (first, *rest)) in enumerate(gold):
            starts[row, first] = 1
            joined[index, [word - first - 1 for word in rest if word - first <= REACH]] = 1
        places = [(row, own[0]) for row, own in gold]
        rows, firsts = torch.tensor(places, dtype=torch.long).view(-1, 2).to(words.device).unbind(1)
        joins, in_reach = self._joins(hidden, hints, mask, rows, firsts)
        return _loss(self.start(hidden)[..., 0], starts, asked) + _loss(joins, joined, in_reach)

    def find(
        self, words: Tensor, hints: Tensor, mask: Tensor, asked: Tensor, threshold: float
    ) -> list[tuple[Target, float]]:
        """Targets that start at an `asked` word, in order, each with its chance."""
        hidden = self._hidden(words, hints)
        chances = self.start(hidden)[..., 0].float().sigmoid()
        rows, firsts = (asked & (chances > threshold)).nonzero(as_tuple=True)
        joins, in_reach = self._joins(hidden, hints, mask, rows, firsts)
        columns = (rows, firsts, (joins > 0) & in_reach, chances[rows, firsts])
        return [
            (Target(row, (first, *(first + 1 + i for i in range(REACH) if joined[i]))), chance)
            for row, first, joined, chance in zip(*(c.tolist() for c in columns), strict=True)
        ]

    def _hidden(self, words: Tensor, hints: Tensor) -> Tensor:
        bits = _bits(hints, HINT_BITS).to(words)
        return self.dropout((self.word(words) + self.hints(3 * bits)).relu())

    def _joins(
        self, hidden: Tensor, hints: Tensor, mask: Tensor, rows: Tensor, firsts: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits, and which of them are for real words: both (targets, REACH)."""
        steps = torch.arange(REACH, device=hidden.device)
        later = firsts.unsqueeze(1) + 1 + steps
        in_reach = later < mask.sum(1)[rows].unsqueeze(1)
        pairs = (
            self.first(hidden[rows, firsts]).unsqueeze(1)
            + self.later(hidden)[rows.unsqueeze(1), later * in_reach]
            + self.steps(2 * steps + _bits(hints[rows, firsts], REACH))
        )
        return self.joins(pairs.relu())[..., 0], in_reach


def _bits(numbers: Tensor, count: int) -> Tensor:
    return (numbers.unsqueeze(-1) >> torch.arange(count, device=numbers.device)) & 1


def _loss(logits: Tensor, labels: numpy.ndarray, mask: Tensor) -> Tensor:
    wanted = torch.from_numpy(labels).to(logits.device)
    return binary_cross_entropy_with_logits(logits.float(), wanted, mask.float(), reduction="sum")
