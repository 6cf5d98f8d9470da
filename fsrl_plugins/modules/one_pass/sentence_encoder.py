"""Encodes a sentence once, for every head."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple, Optional

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

from fsrl_plugins.annotations import Task
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.transformer import Transformer, pool_words
from fsrl_plugins.text.shapes import SHAPES


class Words(NamedTuple):
    vectors: Tensor  # Shape: (batch, words, dim)
    mask: Tensor  # Shape: (batch, words)


class Encoding(NamedTuple):
    """What the shared layers make of a batch."""

    hidden: Tensor  # Shape: (batch, pieces, dim)
    piece_mask: Tensor  # Shape: (batch, pieces)
    edges: Tensor  # Shape: (batch, words, 2). Each one's first and last piece.
    shapes: Tensor  # Shape: (batch, words)


class _Branch(nn.Module):
    """What one task adds to the shared layers. Shapes start at zero, and so change nothing."""

    def __init__(self, layers: nn.ModuleDict, dim: int, shapes: bool) -> None:
        super().__init__()
        self.transformer = layers
        self.piece_shapes = _zeros(dim) if shapes and layers else None
        self.word_shapes = _zeros(dim) if shapes else None


class SentenceEncoder(nn.Module, FromParams):
    """
    # Parameters

    tasks : `Sequence[Task]`
        The model supplies them.
    transformer : `Transformer`
        Any BERT- or RoBERTa-like encoder.
    own_layers : `int`, optional (default = `0`)
        Each task has a copy of so many of the highest layers. With the others frozen, training
        one task leaves the rest as they were.
    shapes : `bool`, optional (default = `True`)
        Whether to tell each task the case of each word.
    dropout : `float`, optional (default = `0.1`)
    """

    def __init__(
        self,
        tasks: Sequence[Task],
        transformer: Transformer,
        own_layers: int = 0,
        shapes: bool = True,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.transformer = transformer
        top, dim = transformer.cut_top(own_layers), self.get_output_dim()
        self.branches = nn.ModuleDict(
            {
                task.value: _Branch(deepcopy(top) if index else top, dim, shapes)
                for index, task in enumerate(tasks)
            }
        )
        self.dropout = Dropout(dropout)

    def get_output_dim(self) -> int:
        return self.transformer.get_output_dim()

    def forward(self, pieces: Tensor, words: Tensor, shapes: Tensor) -> Encoding:
        mask = pieces != PADDING
        hidden = self.transformer(self.transformer.embeddings(pieces.clamp(min=0)), mask)
        return Encoding(hidden, mask, words, shapes.clamp(min=0))

    def words(self, encoding: Encoding, task: Optional[Task] = None) -> Words:
        """A vector for each word, from the task's own layers or else from the shared ones."""
        hidden, piece_mask, edges, shapes = encoding
        branch = _SHARED if task is None else self.branches[task.value]
        if isinstance(branch.piece_shapes, nn.Embedding):
            hidden = hidden + branch.piece_shapes(_by_piece(shapes, edges, hidden.size(1)))
        if isinstance(branch.transformer, nn.ModuleDict) and branch.transformer:
            hidden = self.transformer.run_top(branch.transformer, hidden, piece_mask)
        vectors = pool_words(hidden, edges)
        if isinstance(branch.word_shapes, nn.Embedding):
            vectors = vectors + branch.word_shapes(shapes)
        return Words(self.dropout(vectors), edges[..., 0] != PADDING)


_SHARED = _Branch(nn.ModuleDict(), 0, shapes=False)


def _zeros(dim: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.zeros(SHAPES, dim), freeze=False)


def _by_piece(values: Tensor, edges: Tensor, pieces: int) -> Tensor:
    """Each piece gets its word's value, and a special piece that of the nearest word."""
    starts = values.new_zeros(len(values), pieces)
    starts.scatter_add_(1, edges[..., 0].clamp(min=0), (edges[..., 0] != PADDING).long())
    return values.gather(1, (starts.cumsum(1) - 1).clamp(min=0))
