"""Transformer layers that spend nothing on padding, outside attention itself."""

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout


class Packing:
    """Moves between (tokens, dim) and (batch, length, dim). `slots` says where each token lies."""

    def __init__(self, slots: Tensor, mask: Tensor) -> None:
        self.mask = mask
        self.barred = torch.where(mask, 0.0, -torch.inf)[:, None, None]
        self._slots = slots
        self._tokens = slots.new_zeros(mask.numel())
        self._tokens[slots] = slots.new_ones(len(slots)).cumsum(0) - 1

    def pad(self, packed: Tensor) -> Tensor:
        """Padding repeats the first token."""
        return packed.index_select(0, self._tokens).unflatten(0, self.mask.shape)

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
        # Shape: (batch, heads, length, dim / heads)
        queries, keys, values = (
            part.transpose(1, 2)
            for part in packing.pad(self.attend(tokens)).unflatten(2, (3, self.heads, -1)).unbind(2)
        )
        # On a CPU, torch's fused attention takes twice as long over rows as short as these.
        scores = (queries @ keys.mT).float().mul_(queries.size(-1) ** -0.5).add_(packing.barred)
        attended = scores.softmax(-1) @ values
        tokens = tokens + self.merge(packing.pack(attended.transpose(1, 2).flatten(2)))
        return tokens + self.feed_forward(tokens)
