from typing import NamedTuple

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.crf.span_distributions import MASKED
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.hardware import autocast
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.one_pass.mixer import MixerLayer, Packing
from fsrl_plugins.modules.one_pass.sentence_encoder import Words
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

    tags: Tensor  # Shape: (batch, words), and then the scores of `TAGS`.
    cues: Tensor  # Shape: (batch, words, 2), and then the scores of 1 + words.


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

    def forward(self, words: Words, shapes: Tensor) -> WordGrammar:
        """The scores."""
        mask = words.mask
        with autocast(mask.device, self.precision):
            inputs = self.word(words.vectors)
            inputs = inputs + self.shapes(shapes).to(inputs.dtype)
            inputs = inputs + 3 * self.lstm(inputs, mask.sum(1).cpu().numpy())
            packing = Packing.of(mask)
            mixed = self.mixer(packing.pack(inputs), packing.for_attention())
            outputs = packing.pad(self.output(self.norm(mixed)))
        tags, none, is_cue, queries, keys = outputs.float().split(self.sizes, dim=2)
        queries, keys = (part.unflatten(2, (_CUES, -1)).transpose(1, 2) for part in (queries, keys))
        places = torch.arange(mask.size(1), device=mask.device)
        distances = (places - places.unsqueeze(1)).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        # Shape: (batch, words, cues, words)
        pairs = (queries @ keys.mT).transpose(1, 2) * _PAIR_DIM**-0.5 + is_cue.mT.unsqueeze(1)
        pairs = (pairs + 4 * self.distances(distances).mT).masked_fill(~mask[:, None, None], MASKED)
        return WordGrammar(tags, torch.cat([5 + none.unsqueeze(3), pairs], dim=3))

    def loss(self, scores: WordGrammar, tags: Tensor, cues: Tensor) -> Tensor:
        """Weighed to match the other heads' losses, which are for each target."""
        tag_loss, cue_loss = (
            nn.functional.cross_entropy(
                own.flatten(0, -2), gold.flatten(), ignore_index=PADDING, reduction="sum"
            )
            for own, gold in zip(scores, (tags, cues), strict=True)
        )
        return (tag_loss + 2 * cue_loss) / tags.numel() * 4

    def decode(self, scores: WordGrammar) -> WordGrammar:
        return WordGrammar(scores.tags.argmax(-1), scores.cues.argmax(-1))
