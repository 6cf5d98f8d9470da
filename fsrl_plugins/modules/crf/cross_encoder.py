"""Reads a sentence and a frame's description together (Ai and Tu, Eq. 2 and 3)."""

from enum import IntEnum

import torch
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.frame_encoder import EncodedTargets, FrameEncoder
from fsrl_plugins.modules.transformer import Transformer, pool_words


class Marker(IntEnum):
    """Markers are in no tokenizer, so no text can spell one. Their ids lie below `PADDING`."""

    TARGET_START = -2
    TARGET_END = -3
    FRAME_START = -4
    FRAME_END = -5
    ROLE_START = -6
    ROLE_END = -7


@FrameEncoder.register("cross_encoder")
class CrossEncoder(FrameEncoder):
    """
    Registered as a `FrameEncoder` with name "cross_encoder".

    # Parameters

    transformer : `Transformer`
        Any BERT- or RoBERTa-like encoder.
    """

    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer = transformer
        self.markers = nn.Embedding(len(Marker), transformer.embeddings.embedding_dim)
        nn.init.normal_(self.markers.weight, std=0.02)

    def get_output_dim(self) -> int:
        return self.transformer.get_output_dim()

    def forward(  # type: ignore[override]
        self, pieces: Tensor, type_ids: Tensor, words: Tensor, slots: Tensor
    ) -> EncodedTargets:
        """
        `pieces` and `type_ids` are (batch, pieces). `words` (batch, 1 + words, 2) and `slots`
        (batch, roles, 2) hold each one's first and last piece. All are padded with `PADDING`.
        """
        embedded = torch.where(
            (pieces < PADDING).unsqueeze(-1),
            self.markers((Marker.TARGET_START - pieces).clamp(min=0)),
            self.transformer.embeddings(pieces.clamp(min=0)),
        )
        hidden = self.transformer.padded(embedded, pieces != PADDING, type_ids.clamp(min=0))

        rows = torch.arange(len(hidden), device=hidden.device)[:, None, None]
        positions = pool_words(hidden, words)
        # A short slot repeats its last piece, which leaves its maximum as it is.
        first, last = slots.clamp(min=0).split(1, dim=-1)
        steps = torch.arange(
            max((last - first).flatten().tolist(), default=0) + 1, device=slots.device
        )
        roles = hidden[rows, torch.minimum(first + steps, last)].amax(dim=2)
        return EncodedTargets(positions, words[..., 0] != PADDING, roles, slots[..., 0] != PADDING)
