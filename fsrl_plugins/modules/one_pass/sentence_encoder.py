"""Encodes a sentence once, for every head."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple, Optional

import torch
from allennlp.common import FromParams
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.annotations import Task
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.one_pass.targets import Words
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import rows_at, send
from fsrl_plugins.modules.transformer import Transformer
from fsrl_plugins.text.shapes import SHAPES


class Pieces(NamedTuple):
    """The pieces and words of a batch's rows, end to end."""

    ids: ndarray  # Shape: (pieces,)
    lengths: ndarray  # Shape: (rows,)
    owners: ndarray  # Shape: (pieces,). Each one's word. A special piece has the nearest.
    edges: ndarray  # Shape: (2, words). Each one's first and last piece.
    shapes: ndarray  # Shape: (words,)
    word_counts: ndarray  # Shape: (rows,)


class Encoding(NamedTuple):
    """What the shared layers make of a batch."""

    hidden: Tensor  # Shape: (pieces, dim)
    inputs: Pieces
    pieces: Packing
    words: Packing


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

    def forward(self, inputs: Pieces) -> Encoding:
        embeddings = self.transformer.embeddings
        device = embeddings.weight.device
        pieces, words = Packing(inputs.lengths, device), Packing(inputs.word_counts, device)
        hidden = self.transformer(embeddings(send(inputs.ids, device)), pieces)
        return Encoding(hidden, inputs, pieces, words)

    def words(self, encoding: Encoding, task: Optional[Task] = None) -> Words:
        """A vector for each word, from the task's own layers or else from the shared ones."""
        hidden, inputs, pieces, words = encoding
        branch = _SHARED if task is None else self.branches[task.value]
        if isinstance(branch.piece_shapes, nn.Embedding):
            hidden = hidden + rows_at(branch.piece_shapes.weight, inputs.shapes[inputs.owners])
        if isinstance(branch.transformer, nn.ModuleDict) and branch.transformer:
            hidden = self.transformer.run_top(branch.transformer, hidden, pieces)
        vectors = rows_at(hidden, inputs.edges[0]).lerp(rows_at(hidden, inputs.edges[1]), 0.5)
        if isinstance(branch.word_shapes, nn.Embedding):
            vectors = vectors + rows_at(branch.word_shapes.weight, inputs.shapes)
        return Words(self.dropout(vectors), words)


_SHARED = _Branch(nn.ModuleDict(), 0, shapes=False)


def _zeros(dim: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.zeros(SHAPES, dim), freeze=False)
