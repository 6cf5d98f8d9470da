"""Finds which word of each of a span parser's arguments is its head."""

from functools import partial
from typing import Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.lstms import BiLstm
from fsrl_plugins.modules.transfers import rows_at, send
from fsrl_plugins.modules.transition_parser.scorer import summed_loss
from fsrl_plugins.modules.transition_parser.span_parser import Reading, SpanParser
from fsrl_plugins.modules.transition_parser.states import SpanFeatures
from fsrl_plugins.modules.transition_parser.tree_guesser import TreeGuesser

_TREE_FEATURES = 5


class HeadWords(nn.Module, FromParams):
    """
    For each predicate, a BiLSTM reads the span parser's features of each word beside the word's
    own vector. It is also told how likely the word's syntactic head is to lie outside the word's
    argument, which is what makes a word the head of that argument.

    # Parameters

    word_dim : `int`
        The model supplies it, and `pair_dim`.
    dim : `int`, optional (default = `128`)
    guess_trees : `bool`, optional (default = `True`)
        Whether to guess each word's syntactic head, which it learns from any trees that the
        training data has. Otherwise each sentence must come with its tree.
    dropout : `float`, optional (default = `0.1`)
    """

    def __init__(
        self,
        word_dim: int,
        pair_dim: int,
        dim: int = 128,
        guess_trees: bool = True,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        if dim % 2:
            raise ConfigurationError(f"the dim of head_words must be even, not {dim}")
        self.dim = dim
        self.guesser = TreeGuesser(word_dim, dim, dropout) if guess_trees else None
        self.word = nn.Linear(word_dim, dim)
        self.pair = nn.Sequential(Dropout(dropout), nn.Linear(pair_dim, dim))
        self.tree = nn.Linear(_TREE_FEATURES, dim, bias=False)
        self.norm = nn.LayerNorm(dim)
        self.lstm = BiLstm(dim, dim // 2, layers=1)

    def forward(
        self, parser: SpanParser, reading: Reading, words: Tensor, heads: Optional[Tensor]
    ) -> tuple[SpanFeatures, Tensor]:
        """The features, and the loss of the trees that it guesses, which `heads` only teach."""
        places, loss = torch.arange(words.size(1), device=words.device), words.new_zeros(())
        if heads is not None:
            heads = torch.where(heads == 0, places, (heads - 1).clamp(min=PADDING))
        if self.guesser is None:
            assert heads is not None
            tree = (heads.unsqueeze(2) == places).to(words)
        else:
            logits = self.guesser(words, reading.lengths)
            tree = logits.softmax(2)
            if heads is not None:
                loss = summed_loss(logits.flatten(0, 1), heads.flatten())
        tree = tree * (places != places.unsqueeze(1))
        return partial(self._features, parser, reading, self.word(words), tree), loss

    def _features(
        self,
        parser: SpanParser,
        reading: Reading,
        words: Tensor,
        tree: Tensor,
        sentence: ndarray,
        predicate: ndarray,
    ) -> Tensor:
        """`tree` (batch, dependent, head) holds probabilities. Gives (predicates, words, dim)."""
        if not len(sentence):
            return words[:0]
        features, together = parser.spans(reading, sentence, predicate)
        tree = rows_at(tree, sentence)
        places = torch.arange(words.size(1), device=words.device).unsqueeze(1)
        is_predicate = (places == send(predicate, words.device)[:, None, None]).to(words)
        is_parent = tree.mT @ is_predicate
        leaves = together.diagonal(dim1=1, dim2=2) - (tree * together).sum(2)
        kinds = [leaves[..., None], tree @ is_predicate, is_parent, tree @ is_parent, is_predicate]
        # So few features would take long to be heard among the others.
        inputs = rows_at(words, sentence) + self.pair(features) + self.tree(4 * torch.cat(kinds, 2))
        inputs = self.norm(inputs)
        return inputs.relu() + self.lstm(inputs, reading.lengths[sentence])
