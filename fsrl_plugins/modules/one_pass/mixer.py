"""Transformer layers that spend nothing on padding, outside attention itself."""

from functools import cached_property

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.hardware import in_whole_vectors


class Packing:
    """Moves between (tokens, dim) and (batch, length, dim). Each token has a row and a place."""

    def __init__(self, rows: Tensor, places: Tensor, batch: int, length: int) -> None:
        self.rows, self.places = rows, places
        self._shape, self._slots = (batch, length), rows * length + places
        self._tokens = rows.new_zeros(batch * length)
        self._tokens[self._slots] = torch.arange(len(rows), device=rows.device)

    @classmethod
    def of(cls, mask: Tensor) -> "Packing":
        rows, places = mask.nonzero(as_tuple=True)
        return cls(rows, places, *mask.shape)

    def for_attention(self, *following: "Packing") -> "Packing":
        """
        These tokens and then those of the others, in that order in each row too. No padding lies
        between them, so a token's place does not depend on the rest of its batch.
        """
        rows, places, (batch, _) = self.rows, self.places, self._shape
        for other in following:
            before = rows.bincount(minlength=batch)[other.rows]
            rows, places = torch.cat([rows, other.rows]), torch.cat([places, before + other.places])
        return Packing(rows, places, batch, in_whole_vectors(int(places.max()) + 1))

    @cached_property
    def barred(self) -> Tensor:
        """What attention adds to its scores."""
        barred = torch.full_like(self._tokens, -torch.inf, dtype=torch.bfloat16)
        return barred.index_fill_(0, self._slots, 0).view(self._shape)[:, None, None]

    def pad(self, packed: Tensor) -> Tensor:
        """Padding repeats the first token."""
        return packed.index_select(0, self._tokens).unflatten(0, self._shape)

    def by_head(self, packed: Tensor, parts: int, heads: int) -> Tensor:
        """(tokens, parts * heads * size) -> (parts, batch, heads, length, size), in one copy."""
        batch, length = self._shape
        within = torch.arange(parts * heads, device=packed.device).view(parts, 1, heads, 1)
        rows = self._tokens.view(batch, 1, length) * (parts * heads) + within
        pieces = packed.view(len(packed) * parts * heads, -1)
        return pieces.index_select(0, rows.flatten()).unflatten(0, rows.shape)

    def from_heads(self, padded: Tensor) -> Tensor:
        """(batch, heads, length, size) -> (tokens, heads * size)"""
        _, heads, length, _ = padded.shape
        own = self.rows.unsqueeze(1) * heads + torch.arange(heads, device=padded.device)
        rows = own * length + self.places.unsqueeze(1)
        return padded.flatten(0, 2).index_select(0, rows.flatten()).view(len(rows), -1)

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self._slots)


class MixerLayer(nn.Module):
    def __init__(self, dim: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attend = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, 3 * dim))
        self.merge = nn.Sequential(nn.Linear(dim, dim), Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim),
            nn.Linear(dim, 2 * dim),
            nn.ReLU(inplace=True),
            nn.Linear(2 * dim, dim),
            Dropout(dropout),
        )

    def forward(self, tokens: Tensor, packing: Packing) -> Tensor:
        queries, keys, values = packing.by_head(self.attend(tokens), 3, self.heads)
        # On a CPU, torch's fused attention is slower over rows as short as these.
        scores = (queries @ keys.mT).mul_(queries.size(-1) ** -0.5).add_(packing.barred)
        tokens = tokens + self.merge(packing.from_heads(scores.softmax(-1) @ values))
        return tokens + self.feed_forward(tokens)
