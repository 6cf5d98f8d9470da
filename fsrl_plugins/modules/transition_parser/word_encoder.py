from typing import Optional

import numpy
import torch
from allennlp.common import FromParams
from allennlp.data import TextFieldTensors
from allennlp.modules import TextFieldEmbedder
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.transition_parser.tree_lstm import TreeLstm


class WordEncoder(nn.Module, FromParams):
    """
    The word representations of Fei et al.: embeddings, a TreeLSTM over them, then a BiLSTM.

    # Parameters

    embedder : `TextFieldEmbedder`
        Word vectors, characters, tags, relations, a contextual encoder: any of them.
    tree_dim : `int`, optional (default = `200`)
        The TreeLSTM's size in each direction, or 0 for none.
    hidden_dim : `int`, optional (default = `200`)
        The BiLSTM's size in each direction.
    layers : `int`, optional (default = `2`)
    embedding_dropout : `float`, optional (default = `0.4`)
    dropout : `float`, optional (default = `0.2`)
        Follows each BiLSTM layer.
    feature_dim : `int`, optional (default = `0`)
        The size of a span parser's features of a word. The model supplies it.
    """

    def __init__(
        self,
        embedder: TextFieldEmbedder,
        tree_dim: int = 200,
        hidden_dim: int = 200,
        layers: int = 2,
        embedding_dropout: float = 0.4,
        dropout: float = 0.2,
        feature_dim: int = 0,
    ) -> None:
        super().__init__()
        self.embedder = embedder
        self.embedding_dropout = Dropout(embedding_dropout)
        dim = embedder.get_output_dim() + feature_dim
        self.tree = TreeLstm(dim, tree_dim) if tree_dim else None
        self.lstm = BiLstm(dim + 2 * tree_dim, hidden_dim, layers, dropout)
        self.output_dim = 2 * hidden_dim

    def forward(
        self,
        tokens: TextFieldTensors,
        lengths: numpy.ndarray,
        tree: Optional[dict[str, Tensor]],
        features: Optional[Tensor] = None,
    ) -> Tensor:
        """Shape: (batch, words, output_dim)"""
        words = self.embedder(tokens)
        words = self.embedding_dropout(
            words if features is None else torch.cat([words, features], -1)
        )
        if self.tree is not None:
            assert tree is not None
            words = torch.cat([words, self.tree(words, **tree)], dim=-1)
        return self.lstm(words, lengths)
