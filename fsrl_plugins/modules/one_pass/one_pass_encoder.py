"""Encodes a sentence once, and then makes small, cheap vectors for each of its targets."""

from typing import Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.frame_encoder import EncodedTargets, FrameEncoder
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.one_pass.lexicon_embedder import LexiconEmbedder
from fsrl_plugins.modules.one_pass.mixer import MixerLayer, Packing
from fsrl_plugins.modules.one_pass.targets import Targets
from fsrl_plugins.modules.transformer import Transformer
from fsrl_plugins.text.wordpieces import Wordpieces

_FARTHEST = 24


@FrameEncoder.register("one_pass")
class OnePassEncoder(FrameEncoder):
    """
    For each target, the words are gated by it and given their distance to it, and pass a BiLSTM.
    The frame's roles join as further tokens, and transformer layers mix the two.

    Registered as a `FrameEncoder` with name "one_pass".

    # Parameters

    lexicon : `Lexicon`
        The model supplies it.
    transformer : `Transformer`
        Any BERT- or RoBERTa-like encoder.
    hidden_dim : `int`, optional (default = `256`)
    layers : `int`, optional (default = `2`)
    heads : `int`, optional (default = `4`)
    dropout : `float`, optional (default = `0.1`)
    """

    def __init__(
        self,
        lexicon: Lexicon,
        transformer: Transformer,
        hidden_dim: int = 256,
        layers: int = 2,
        heads: int = 4,
        dropout: float = 0.1,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        self.transformer = transformer
        self.lexicon = LexiconEmbedder(lexicon, hidden_dim)
        if transformer.pretrained_file is not None:
            wordpieces = Wordpieces(transformer.pretrained_file, serialization_dir)
            self.lexicon.read(lexicon, wordpieces, transformer.embeddings.weight)
        self.dropout = Dropout(dropout)
        self.word = nn.Linear(transformer.get_output_dim(), 2 * hidden_dim)
        self.target = nn.Linear(transformer.get_output_dim() + hidden_dim, 3 * hidden_dim)
        # The last is for the target's own words.
        self.distances = nn.Embedding(2 * _FARTHEST + 2, hidden_dim)
        nn.init.normal_(self.distances.weight, std=0.3)
        self.word_norm = nn.LayerNorm(hidden_dim)
        self.lstm = BiLstm(hidden_dim, hidden_dim // 2, layers=1)
        self.layers = nn.ModuleList(MixerLayer(hidden_dim, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(hidden_dim)

    def get_output_dim(self) -> int:
        return self.distances.embedding_dim

    def encode_words(self, pieces: Tensor, words: Tensor) -> Tensor:
        """`words` (batch, words, 2) has each one's first and last piece."""
        embedded = self.transformer.embeddings(pieces.clamp(min=0))
        hidden = self.transformer(embedded, pieces != PADDING)
        rows = torch.arange(len(hidden), device=hidden.device)[:, None, None]
        return self.dropout(hidden[rows, words.clamp(min=0)].mean(dim=2))

    def forward(  # type: ignore[override]
        self, words: Tensor, mask: Tensor, targets: Targets, frames: Tensor
    ) -> EncodedTargets:
        """`words` is from `encode_words`, and `frames` has the frame of each target."""
        mask = mask[targets.rows]
        gate, for_words, for_roles = self.target(
            torch.cat([targets.vectors, 0.5 * self.lexicon.frames(frames)], dim=1)
        ).chunk(3, dim=1)
        plain, gated = self.word(words).index_select(0, targets.rows).chunk(2, dim=2)
        inputs = torch.addcmul(plain + for_words.unsqueeze(1), gated, gate.unsqueeze(1))
        # Under autocast, the casts keep all that follows in half the bytes.
        distances = self.distances.weight.to(inputs.dtype)
        inputs = self.word_norm(inputs + nn.functional.embedding(_distances(targets), distances))
        inputs = inputs.to(plain.dtype)
        inputs = inputs + 3 * self.lstm(inputs, mask.sum(1).cpu().numpy())

        role_ids = self.lexicon.role_ids[frames]
        role_ids = role_ids[:, : max(int((role_ids != PADDING).sum(1).max()), 1)]
        role_mask = role_ids != PADDING
        both = torch.cat([mask, role_mask], dim=1)
        (word_rows, word_places), (role_rows, role_places) = (
            part.nonzero(as_tuple=True) for part in (mask, role_mask)
        )
        slots = torch.cat(
            [
                word_rows * both.size(1) + word_places,
                role_rows * both.size(1) + mask.size(1) + role_places,
            ]
        )
        tokens = torch.cat(
            [
                inputs.flatten(0, 1).index_select(0, word_rows * mask.size(1) + word_places),
                self.lexicon.roles(role_ids[role_mask]).to(plain.dtype)
                + for_roles.index_select(0, role_rows),
            ]
        )
        packing, tokens = Packing(slots, both), self.dropout(tokens)
        for layer in self.layers:
            tokens = layer(tokens, packing)
        positions, roles = packing.pad(self.norm(tokens)).split(
            [mask.size(1), role_mask.size(1)], dim=1
        )
        return EncodedTargets(
            nn.functional.pad(positions, (0, 0, 1, 0)),
            nn.functional.pad(mask, (1, 0), value=True),
            roles.contiguous(),
            role_mask,
        )


def _distances(targets: Targets) -> Tensor:
    places = torch.arange(targets.members.size(1), device=targets.rows.device)
    signed = places - targets.firsts.unsqueeze(1) - (targets.members.cumsum(1) - 1).clamp(min=0)
    return torch.where(
        targets.members, 2 * _FARTHEST + 1, signed.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
    )
