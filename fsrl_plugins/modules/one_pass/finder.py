"""Finds the words that evoke frames."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.one_pass.sentence_encoder import Words
from fsrl_plugins.modules.one_pass.targets import Targets, bits_of
from fsrl_plugins.text.lexical_units import REACH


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

    def loss(self, words: Words, hints: Tensor, taught: Tensor, gold: Targets) -> Tensor:
        """`taught` (batch, words) marks the words that are known to start a target, or not to."""
        hidden = self._hidden(words, hints)
        starts = torch.zeros_like(words.mask)
        starts[gold.rows, gold.firsts] = True
        joins, in_reach = self._joins(hidden, hints, words.mask, gold.rows, gold.firsts)
        return _loss(self.start(hidden)[..., 0], starts, taught) + _loss(
            joins, gold.following(REACH), in_reach
        )

    def find(self, words: Words, hints: Tensor, asked: Tensor, threshold: float) -> Targets:
        """The targets that start at an `asked` word, in order."""
        hidden = self._hidden(words, hints)
        probabilities = self.start(hidden)[..., 0].float().sigmoid()
        rows, firsts = (asked & (probabilities > threshold)).nonzero(as_tuple=True)
        joins, in_reach = self._joins(hidden, hints, words.mask, rows, firsts)
        taken = nn.functional.pad((joins > 0) & in_reach, (1, 0), value=True)
        places = firsts.unsqueeze(1) + torch.arange(1 + REACH, device=rows.device)
        members = taken.new_zeros(len(rows), hints.size(1) + REACH).scatter_(1, places, taken)
        unnamed = torch.full_like(rows, PADDING)
        return Targets(rows, members[:, :-REACH], unnamed, probabilities[rows, firsts])

    def _hidden(self, words: Words, hints: Tensor) -> Tensor:
        bits = bits_of(hints, self.hints.in_features).to(words.vectors)
        return self.dropout((self.word(words.vectors) + self.hints(3 * bits)).relu())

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
            + self.steps(2 * steps + bits_of(hints[rows, firsts], REACH))
        )
        return self.joins(pairs.relu())[..., 0], in_reach


def _loss(logits: Tensor, labels: Tensor, mask: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(
        logits.float(), labels.float(), mask.float(), reduction="sum"
    )
