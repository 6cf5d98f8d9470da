"""The classifier for actions (Eq. 2) or roles (Eq. 3), with its high-order attention (Eq. 5, 6)."""

from typing import Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.transition_parser.states import Parts

PAIR_PARTS = ("candidate", "predicate", "link", "span")


class Head(nn.Module):
    """
    Its first layer is applied to each part of a state on its own, so that a table's share is
    computed once, however many states hold its rows. `attention_dim` 0 gives the vanilla model.
    """

    def __init__(
        self,
        sizes: dict[str, int],
        hidden_dim: int,
        labels: int,
        attention_dim: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.hidden_dim = hidden_dim
        self.first = nn.ModuleDict(
            {
                name: nn.Linear(size, hidden_dim + attention_dim, bias=name == "history")
                for name, size in sizes.items()
            }
        )
        self.output = nn.Sequential(nn.ReLU(), Dropout(dropout), nn.Linear(hidden_dim, labels))
        pair_dim = sum(sizes.get(name, 0) for name in PAIR_PARTS)
        self.high_order = (
            HighOrder(pair_dim, hidden_dim, labels, attention_dim) if attention_dim else None
        )

    def project(self, parts: Parts) -> Parts:
        return {name: self.first[name](part) for name, part in parts.items()}

    def forward(self, shares: Tensor, memory: Optional[Tensor], mask: Tensor) -> Tensor:
        """
        `shares` (states, hidden + attention) is the sum of the projected parts. `memory`
        (states, arcs, labels) has the distributions of the earlier arcs that `mask` marks.
        """
        hidden = shares[:, : self.hidden_dim]
        if self.high_order is not None and memory is not None:
            hidden = hidden + self.high_order(shares[:, self.hidden_dim :], memory, mask)
        return self.output(hidden)


class HighOrder(nn.Module):
    def __init__(self, pair_dim: int, hidden_dim: int, labels: int, attention_dim: int) -> None:
        super().__init__()
        self.pair = nn.Sequential(
            nn.Linear(pair_dim, hidden_dim // 2), nn.ReLU(), nn.Linear(hidden_dim // 2, labels)
        )
        self.key = nn.Linear(labels, attention_dim, bias=False)
        self.to_scalar = nn.Linear(attention_dim, 1, bias=False)
        self.recall = nn.Linear(labels, hidden_dim, bias=False)

    def pair_logits(self, parts: Parts) -> Tensor:
        """Eq. 5, before the softmax."""
        return self.pair(torch.cat([parts[name] for name in PAIR_PARTS if name in parts], dim=-1))

    def forward(self, query: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """Eq. 6, as its share of the first layer. With no earlier arc it is zero."""
        scores = self.to_scalar((self.key(memory) + query.unsqueeze(1)).tanh()).squeeze(-1)
        weights = scores.masked_fill(~mask, -1e4).softmax(-1) * mask
        return self.recall((weights.unsqueeze(-1) * memory).sum(1))
