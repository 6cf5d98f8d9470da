from collections.abc import Sequence
from typing import NamedTuple

import torch
from allennlp.common import FromParams
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.attention import Attention
from fsrl_plugins.modules.crf.span_distributions import MASKED
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.int8 import autocast_unless_int8
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.one_pass.mixer import MixerLayer
from fsrl_plugins.modules.one_pass.targets import Words
from fsrl_plugins.modules.transfers import Steps, rows_at, send
from fsrl_plugins.text.shapes import SHAPES

TAGS = [
    "ADJ",
    "ADP",
    "ADV",
    "AUX",
    "CCONJ",
    "DET",
    "INTJ",
    "NOUN",
    "NUM",
    "PART",
    "PRON",
    "PROPN",
    "PUNCT",
    "SCONJ",
    "SYM",
    "VERB",
    "X",
]

_CUES = 2
_PAIR_DIM = 32
_FARTHEST = 12


class WordGrammar(NamedTuple):
    """A cue is the word that negates another, or its modal verb. They count from 1; 0 is none."""

    tags: Tensor  # Shape: (words,), and then the scores of `TAGS`.
    cues: Tensor  # Shape: (words, 2), and then the scores of 1 + the words of a row.


class GrammarHead(nn.Module, FromParams):
    """
    Gives each word its universal tag, and points to its negation and its modal verb. It reads the
    shared layers, so every task gets the same answers. It learns from PropBank's ARGM-NEG and
    ARGM-MOD, and from the tags of the files that have them.

    # Parameters

    input_dim : `int`
        The model supplies it, and `precision`.
    hidden_dim : `int`, optional (default = `192`)
    dropout : `float`, optional (default = `0.1`)
    """

    def __init__(
        self, input_dim: int, precision: str, hidden_dim: int = 192, dropout: float = 0.1
    ) -> None:
        super().__init__()
        self.precision = precision
        self.word = nn.Sequential(Dropout(dropout), nn.Linear(input_dim, hidden_dim))
        self.shapes = nn.Embedding(SHAPES, hidden_dim)
        nn.init.normal_(self.shapes.weight, std=0.1)
        self.lstm = BiLstm(hidden_dim, hidden_dim // 2, layers=1)
        self.mixer = MixerLayer(hidden_dim, 4, dropout)
        self.norm = nn.LayerNorm(hidden_dim)
        self.sizes = [len(TAGS), _CUES, _CUES, _CUES * _PAIR_DIM, _CUES * _PAIR_DIM]
        self.output = nn.Linear(hidden_dim, sum(self.sizes))
        self.distances = nn.Embedding.from_pretrained(torch.zeros(2 * _FARTHEST + 1, _CUES), False)

    def forward(self, words: Words, shapes: ndarray) -> WordGrammar:
        """The scores."""
        vectors, packing = words
        with autocast_unless_int8(self, packing.device, self.precision):
            inputs = self.word(vectors)
            inputs = inputs + rows_at(self.shapes.weight, shapes).to(inputs.dtype)
            inputs = inputs.add(self.lstm.packed(inputs, packing, self.precision), alpha=3)
            mixed = self.mixer(inputs, Attention(self, packing))
            outputs = self.output(self.norm(mixed)).float()
        tags, none, *for_pairs = outputs.split(self.sizes, dim=1)
        is_cue, queries, keys = map(packing.pad, for_pairs)
        queries, keys = (part.unflatten(2, (_CUES, -1)).transpose(1, 2) for part in (queries, keys))
        places = torch.arange(packing.width, device=packing.device)
        distances = (places - places.unsqueeze(1)).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        is_cue = is_cue.mT.masked_fill(~packing.mask.unsqueeze(1), MASKED)
        # Shape: (batch, words, cues, words)
        pairs = (queries @ keys.mT).transpose(1, 2) * _PAIR_DIM**-0.5 + is_cue.unsqueeze(1)
        pairs = packing.pack(pairs + 4 * self.distances(distances).mT)
        return WordGrammar(tags, torch.cat([5 + none.unsqueeze(2), pairs], dim=2))

    def loss(self, scores: WordGrammar, labels: ndarray) -> Tensor:
        """`labels` has each word's tag and cues. Weighed to match the other heads' losses."""
        gold = send(labels, scores.tags.device).split([1, _CUES], dim=1)
        tag_loss, cue_loss = (
            nn.functional.cross_entropy(
                own.flatten(0, -2), wanted.flatten(), ignore_index=PADDING, reduction="sum"
            )
            for own, wanted in zip(scores, gold, strict=True)
        )
        return (tag_loss + 2 * cue_loss) / len(labels) * 4

    def decode(self, scores: WordGrammar) -> Steps[Sequence[ndarray]]:
        """The tag of each word, and its cues."""
        return (yield scores.tags.max(-1).indices, scores.cues.max(-1).indices)
