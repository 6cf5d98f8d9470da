"""Makes small, cheap vectors of a sentence's words for each of its targets."""

from typing import NamedTuple, Optional

import numpy
import torch
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules.attention import Attention
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.one_pass.mixer import MixerLayer
from fsrl_plugins.modules.one_pass.targets import Targets, Words
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import rows_at, send

_FARTHEST = 24


class Roles(NamedTuple):
    vectors: Tensor  # Shape: (roles of all targets, dim)
    packing: Packing


class TargetEncoder(nn.Module):
    """
    The words are gated by the target and given their distance to it, and pass a BiLSTM. The
    frame's roles, if it has its own, join as further tokens, and transformer layers mix them all.
    """

    def __init__(
        self,
        input_dim: int,
        frame_dim: int,
        dim: int,
        layers: int,
        heads: int,
        dropout: float,
        precision: str,
    ) -> None:
        super().__init__()
        self.precision = precision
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
    ) -> list[Words]:
        """`frames` has each target's vector. Gives a row of words for each, then of any roles."""
        own = Packing(words.packing.lengths[targets.rows], words.packing.device)
        gate, for_words, for_roles = self.target(
            torch.cat([targets.vectors(words), 0.5 * frames], dim=1)
        ).chunk(3, dim=1)
        # The targets of one sentence share the work on its words.
        needed, copies = numpy.unique(
            words.packing.starts[targets.rows][own.rows] + own.places, return_inverse=True
        )
        plain, gated = self.word(rows_at(words.vectors, needed)).chunk(2, dim=1)
        copy, target = send(copies, own.device), send(own.rows, own.device)
        # Under autocast, the casts keep all that follows in half the bytes.
        inputs = rows_at(self.distances.weight.to(plain.dtype), _distances(targets, own))
        inputs.add_(plain.index_select(0, copy)).add_(for_words.index_select(0, target))
        inputs.addcmul_(gated.index_select(0, copy), gate.index_select(0, target))
        inputs = self.word_norm(inputs).to(plain.dtype)
        tokens, parts = inputs.add(self.lstm.packed(inputs, own, self.precision), alpha=3), [own]

        if roles is not None:
            parts.append(roles.packing)
            joining = roles.vectors.to(plain.dtype) + rows_at(for_roles, roles.packing.rows)
            tokens = torch.cat([tokens, joining])
        attention, tokens = Attention(self, *parts), self.dropout(tokens)
        for layer in self.layers:
            tokens = layer(tokens, attention)
        return list(map(Words, self.norm(tokens).split([len(part.rows) for part in parts]), parts))


def _distances(targets: Targets, own: Packing) -> ndarray:
    """Each word's distance from its target, whose own later words take no room."""
    is_member = targets.members[own.rows, own.places]
    so_far = is_member.cumsum()
    passed = so_far - (so_far - is_member)[own.starts][own.rows]
    signed = own.places - targets.firsts[own.rows] - numpy.maximum(passed - 1, 0)
    return numpy.where(is_member, 2 * _FARTHEST + 1, signed.clip(-_FARTHEST, _FARTHEST) + _FARTHEST)
