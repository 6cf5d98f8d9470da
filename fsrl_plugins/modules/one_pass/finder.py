"""Finds the words that evoke frames."""

import numpy
from numpy import ndarray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.one_pass.targets import Targets, Words, bits_of
from fsrl_plugins.modules.transfers import Steps, rows_at, send
from fsrl_plugins.text.lexical_units import REACH

_STEPS = numpy.arange(REACH)


class TargetFinder(nn.Module):
    """
    Decides for each word whether a target starts there, and then, for each of the next `REACH`
    words, whether it belongs to that target. So a target may have gaps. The lowest bits of a
    word's `hints` say which of those words the lexicon would join to it.
    """

    def __init__(self, input_dim: int, hidden_dim: int, hint_bits: int, dropout: float) -> None:
        super().__init__()
        self.word = nn.Linear(input_dim, hidden_dim)
        self.hints = nn.Linear(hint_bits, hidden_dim, bias=False)
        self.dropout = Dropout(dropout)
        self.start = nn.Linear(hidden_dim, 1)
        self.first = nn.Linear(hidden_dim, hidden_dim // 4)
        self.later = nn.Linear(hidden_dim, hidden_dim // 4, bias=False)
        # One for each step, without and with the lexicon's hint.
        self.steps = nn.Embedding(2 * REACH, hidden_dim // 4)
        self.joins = nn.Linear(hidden_dim // 4, 1)
        nn.init.constant_(self.joins.bias, -4.0)

    def forward(self, words: Words, hints: ndarray) -> tuple[Tensor, Tensor]:
        """The logits of each word's being a start, (words,), and of its joins, (words, REACH)."""
        device, bits = words.packing.device, bits_of(hints, self.hints.in_features)
        hinted = self.hints(send(3 * bits, device).to(words.vectors))
        hidden = self.dropout((self.word(words.vectors) + hinted).relu())
        later = nn.functional.pad(self.later(hidden), (0, 0, 0, REACH))[1:].unfold(0, REACH, 1)
        steps = rows_at(self.steps.weight, (2 * _STEPS + bits[:, :REACH]).ravel())
        pairs = steps.view(len(hints), REACH, -1) + later.mT + self.first(hidden).unsqueeze(1)
        return self.start(hidden)[:, 0].float(), self.joins(pairs.relu())[..., 0].float()

    def loss(self, words: Words, hints: ndarray, taught: ndarray, gold: Targets) -> Tensor:
        """`taught` marks the words that are known to start a target, or not to."""
        starts, joins = self(words, hints)
        firsts = words.packing.starts[gold.rows] + gold.firsts
        is_start = numpy.zeros(len(hints), bool)
        is_start[firsts] = True
        later = gold.firsts[:, None] + 1 + _STEPS
        taken = numpy.take_along_axis(numpy.pad(gold.members, [(0, 0), (0, REACH)]), later, 1)
        in_reach = later < words.packing.lengths[gold.rows, None]
        return _loss(starts, is_start, taught) + _loss(rows_at(joins, firsts), taken, in_reach)

    def find(
        self, words: Words, hints: ndarray, asked: ndarray, threshold: float
    ) -> Steps[Targets]:
        """The targets that start at an `asked` word, in order."""
        starts, joins = self(words, hints)
        probabilities, joined = yield starts.sigmoid(), joins > 0
        (found,), packing = (asked & (probabilities > threshold)).nonzero(), words.packing
        rows, firsts, index = packing.rows[found], packing.places[found], numpy.arange(len(found))
        later = firsts[:, None] + 1 + _STEPS
        target, step = (joined[found] & (later < packing.lengths[rows, None])).nonzero()
        members = numpy.zeros((len(found), packing.width), bool)
        members[index, firsts] = members[target, later[target, step]] = True
        return Targets(rows, members, numpy.full_like(rows, PADDING), probabilities[found])


def _loss(logits: Tensor, labels: ndarray, mask: ndarray) -> Tensor:
    wanted, weights = (send(each, logits.device).float() for each in (labels, mask))
    return binary_cross_entropy_with_logits(logits, wanted, weights, reduction="sum")
