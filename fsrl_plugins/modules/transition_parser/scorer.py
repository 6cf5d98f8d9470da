"""Scores the steps of the transition system."""

from typing import NamedTuple, Optional

import numpy
import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from numpy import ndarray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.transfers import send
from fsrl_plugins.modules.transition_parser.head import PAIR_PARTS, Head
from fsrl_plugins.modules.transition_parser.states import (
    Parts,
    Sentences,
    SpanFeatures,
    StateEncoder,
    States,
    look_up,
)
from fsrl_plugins.transitions import Action, Order

_ARC_PAIRS_AT_A_TIME = 2**18


class ArcFeatures(NamedTuple):
    """What the role head needs of each arc."""

    shares: Tensor
    pair_logits: Optional[Tensor]


class TransitionScorer(nn.Module, FromParams):
    """
    # Parameters

    input_dim : `int`
        The size of the word vectors. The model supplies it.
    roles : `int`
        The number of role labels. The model supplies it.
    span_dim : `int`, optional (default = `0`)
        The size of the features that come from a span parser. The model supplies it.
    order : `str`, optional (default = `"close_first"`)
        Or `"left_to_right"` or `"right_to_left"`. The reader must have the same.
    state_dim : `int`, optional (default = `150`)
        The size of a word as the stacks hold it.
    hidden_dim : `int`, optional (default = `200`)
        The size of each LSTM and feed-forward layer.
    layers : `int`, optional (default = `2`)
        Of each Stack-LSTM.
    action_attention : `bool`, optional (default = `True`)
        Attend over the action distributions of earlier arcs.
    role_attention : `bool`, optional (default = `True`)
        Attend over their role distributions. With neither, this is the vanilla model.
    attention_dim : `int`, optional (default = `32`)
    tree_paths : `bool`, optional (default = `True`)
        Tell each state the shape of the tree path from the predicate to the candidate.
    dropout : `float`, optional (default = `0.1`)
    """

    def __init__(
        self,
        input_dim: int,
        roles: int,
        span_dim: int = 0,
        order: str = "close_first",
        state_dim: int = 150,
        hidden_dim: int = 200,
        layers: int = 2,
        action_attention: bool = True,
        role_attention: bool = True,
        attention_dim: int = 32,
        tree_paths: bool = True,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        if order not in list(Order):
            raise ConfigurationError(f"order is one of {', '.join(Order)}, not {order!r}")
        self.order, self.tree_paths = Order(order), tree_paths
        self.states = StateEncoder(input_dim, state_dim, hidden_dim, layers, dropout, span_dim)
        self.action_head, self.role_head = (
            Head(self.states.sizes, hidden_dim, labels, attention_dim if attends else 0, dropout)
            for labels, attends in ((len(Action), action_attention), (roles, role_attention))
        )

    def encode(
        self,
        words: Tensor,
        lengths: ndarray,
        heads: Optional[Tensor],
        spans: Optional[SpanFeatures] = None,
    ) -> Sentences:
        return self.states(words, lengths, heads if self.tree_paths else None, spans)

    def static_shares(self, projected: Parts, states: States) -> Tensor:
        """The action head's first layer but for the history. `projected` is of the sentences."""
        tables = {**projected, **self.action_head.project(states.tables)}
        return _total(look_up(tables, states))

    def pair_action_logits(self, sentences: Sentences, pairs: States) -> Optional[Tensor]:
        if self.action_head.high_order is None:
            return None
        tables = {
            name: table
            for name, table in (sentences.tables | pairs.tables).items()
            if name in PAIR_PARTS
        }
        return self.action_head.high_order.pair_logits(look_up(tables, pairs))

    def action_log_probs(
        self,
        shares: Tensor,
        history: Tensor,
        legal: Tensor,
        distributions: Optional[Tensor],
        earlier: Tensor,
    ) -> Tensor:
        """Over the two `legal` actions. `earlier` (states, arcs) indexes `distributions`."""
        shares = shares + self.action_head.first["history"](history)
        logits = self.action_head(shares, *_recall(distributions, earlier))
        return logits.gather(1, legal).log_softmax(-1)

    def arc_features(
        self, sentences: Sentences, pairs: States, arcs: ndarray, history: Tensor
    ) -> ArcFeatures:
        parts = {**look_up({**sentences.tables, **pairs.tables}, pairs, arcs), "history": history}
        high_order = self.role_head.high_order
        pair_logits = None if high_order is None else high_order.pair_logits(parts)
        return ArcFeatures(_total(self.role_head.project(parts)), pair_logits)

    def role_logits(self, features: ArcFeatures, sentence: ndarray) -> Tensor:
        """For the arcs of whole parses, in the order that they were made."""
        distributions = None if features.pair_logits is None else features.pair_logits.softmax(-1)
        # Each arc attends to all the earlier ones, so a few at a time bounds memory.
        size = max(_ARC_PAIRS_AT_A_TIME // numpy.bincount(sentence).max(initial=1), 1)
        logits = []
        for start in range(0, max(len(sentence), 1), size):
            arcs = numpy.arange(start, min(start + size, len(sentence)))
            earlier = _earlier_arcs(sentence[arcs], arcs, sentence)
            memory, mask = _recall(distributions, send(earlier, features.shares.device))
            logits.append(self.role_head(features.shares[start : start + size], memory, mask))
        return torch.cat(logits)

    def forward(
        self, sentences: Sentences, actions: Tensor, taught: Tensor, roles: Tensor
    ) -> dict[str, Tensor]:
        """
        The summed losses along the gold `actions`, with all steps scored at once. Each tensor is
        (batch, steps). `taught` is `actions`, with padding at any step that is to have no loss.
        """
        gold = actions.cpu().numpy()
        at_word = numpy.isin(gold, (Action.NO_PRD, Action.PRD_GEN))
        at_arc = numpy.isin(gold, (Action.LEFT_ARC, Action.RIGHT_ARC))
        at_pair = at_arc | (gold == Action.NO_ARC)
        words = self.states.word_states(sentences)
        opened = gold[at_word] == Action.PRD_GEN
        pairs = self.states.pair_states(
            sentences, words.sentence[opened], words.word[opened], self.order
        )
        arcs = at_arc[at_pair].nonzero()[0]
        # Shape: (batch, steps, hidden). No step reads the last action.
        embedded = self.states.actions(actions[:, :-1].clamp(min=0))
        history = self.states.history(embedded, (gold != PADDING).sum(1) - 1)
        history = history.flatten(0, 1)

        pair_logits = self.pair_action_logits(sentences, pairs)
        distributions = None if pair_logits is None else pair_logits[arcs].softmax(-1)
        steps = numpy.concatenate([numpy.flatnonzero(at_word), numpy.flatnonzero(at_pair)])
        legal = numpy.concatenate([words.actions, pairs.actions])
        projected = self.action_head.project(sentences.tables)
        arcs_before = (at_arc.cumsum() - at_arc.ravel())[steps]
        earlier = _earlier_arcs(steps // gold.shape[1], arcs_before, pairs.sentence[arcs])
        log_probs = self.action_log_probs(
            torch.cat([self.static_shares(projected, states) for states in (words, pairs)]),
            history[steps],
            send(legal, history.device),
            distributions,
            send(earlier, history.device),
        )
        is_gold = legal == taught.cpu().numpy().ravel()[steps, None]
        losses = {"action": -log_probs[torch.as_tensor(is_gold)].sum()}

        features = self.arc_features(sentences, pairs, arcs, history[numpy.flatnonzero(at_arc)])
        gold_roles = roles[torch.as_tensor(at_arc)]
        losses["role"] = summed_loss(self.role_logits(features, pairs.sentence[arcs]), gold_roles)
        # These make the remembered vectors distributions over real actions and roles.
        if pair_logits is not None:
            losses["pair_action"] = summed_loss(pair_logits, taught[torch.as_tensor(at_pair)])
        if features.pair_logits is not None:
            losses["pair_role"] = summed_loss(features.pair_logits, gold_roles)
        return losses


def summed_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(logits, labels, ignore_index=PADDING, reduction="sum")


def _total(parts: Parts) -> Tensor:
    first, *rest = parts.values()
    return sum(rest, first)


def _earlier_arcs(sentence: ndarray, arcs_before: ndarray, arc_sentence: ndarray) -> ndarray:
    """The padded indices of each state's earlier arcs, given how many the batch has before it."""
    first = numpy.searchsorted(arc_sentence, sentence)
    indices = first[:, None] + numpy.arange((arcs_before - first).max(initial=0))
    return numpy.where(indices < arcs_before[:, None], indices, PADDING)


def _recall(distributions: Optional[Tensor], earlier: Tensor) -> tuple[Optional[Tensor], Tensor]:
    if distributions is None:
        return None, earlier != PADDING
    return nn.functional.embedding(earlier.clamp(min=0), distributions), earlier != PADDING
