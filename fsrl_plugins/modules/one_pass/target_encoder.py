"""Makes small, cheap vectors of a sentence's words for each of its targets."""

from typing import NamedTuple, Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.one_pass.mixer import MixerLayer, Packing
from fsrl_plugins.modules.one_pass.sentence_encoder import Words
from fsrl_plugins.modules.one_pass.targets import Targets

_FARTHEST = 24


class Roles(NamedTuple):
    vectors: Tensor  # Shape: (roles of all targets, dim)
    mask: Tensor  # Shape: (targets, roles)


class TargetEncoder(nn.Module):
    """
    The words are gated by the target and given their distance to it, and pass a BiLSTM. The
    frame's roles, if it has its own, join as further tokens, and transformer layers mix them all.
    """

    def __init__(
        self, input_dim: int, frame_dim: int, dim: int, layers: int, heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.word = nn.Linear(input_dim, 2 * dim)
        self.target = nn.Linear(input_dim + frame_dim, 3 * dim)
        # The last is for the target's own words.
        self.distances = nn.Embedding(2 * _FARTHEST + 2, dim)
        nn.init.normal_(self.distances.weight, std=0.3)
        self.word_norm = nn.LayerNorm(dim)
        self.lstm = BiLstm(dim, dim // 2, layers=1)
        self.layers = nn.ModuleList(MixerLayer(dim, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(dim)

    def forward(
        self, words: Words, targets: Targets, frames: Tensor, roles: Optional[Roles] = None
    ) -> list[Tensor]:
        """`frames` has each target's vector. Gives (targets, words, dim), and so for any roles."""
        mask = words.mask[targets.rows]
        gate, for_words, for_roles = self.target(
            torch.cat([targets.vectors(words.vectors), 0.5 * frames], dim=1)
        ).chunk(3, dim=1)
        plain, gated = self.word(words.vectors).index_select(0, targets.rows).chunk(2, dim=2)
        inputs = torch.addcmul(plain + for_words.unsqueeze(1), gated, gate.unsqueeze(1))
        # Under autocast, the casts keep all that follows in half the bytes.
        distances = self.distances.weight.to(inputs.dtype)
        inputs = self.word_norm(inputs + nn.functional.embedding(_distances(targets), distances))
        inputs = inputs.to(plain.dtype)
        inputs = inputs + 3 * self.lstm(inputs, mask.sum(1).cpu().numpy())

        parts = [Packing.of(mask)]
        tokens = parts[0].pack(inputs)
        if roles is not None:
            parts.append(Packing.of(roles.mask))
            joining = roles.vectors.to(plain.dtype) + for_roles.index_select(0, parts[1].rows)
            tokens = torch.cat([tokens, joining])
        packing, tokens = Packing.for_attention(*parts), self.dropout(tokens)
        for layer in self.layers:
            tokens = layer(tokens, packing)
        shares = self.norm(tokens).split([len(part.rows) for part in parts])
        return list(map(Packing.pad, parts, shares))


def _distances(targets: Targets) -> Tensor:
    places = torch.arange(targets.members.size(1), device=targets.rows.device)
    signed = places - targets.firsts.unsqueeze(1) - (targets.members.cumsum(1) - 1).clamp(min=0)
    return torch.where(
        targets.members, 2 * _FARTHEST + 1, signed.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
    )
