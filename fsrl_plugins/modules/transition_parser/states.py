"""
The state vectors of Eq. 1, for many states at once.

What the stacks hold does not depend on the decisions. On each side of a predicate, the `outer`
stack runs in from the edge of the sentence and the `inner` one runs out from the predicate. They
are Fei et al.'s sigma and alpha, or alpha and sigma on a side that is visited from its far end.
So every part of a state but the action history is a row of a table that is computed beforehand.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, Optional

import numpy
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.lstms import BiLstm, StackLstm, reverse, take
from fsrl_plugins.modules.transfers import rows_at
from fsrl_plugins.modules.transition_parser.links import LINKS, ancestors_of, link_ids
from fsrl_plugins.transitions import Action, Order, visit_order

Parts = dict[str, Tensor]
SpanFeatures = Callable[[ndarray, ndarray], Tensor]
_STACKS = ("outer_left", "outer_right", "inner_left", "inner_right")
_EMBEDDING_DIM = 50


class Sentences(NamedTuple):
    words: Tensor  # Shape: (batch, words, state_dim)
    lengths: ndarray
    ancestors: Optional[ndarray]
    tables: Parts
    # From the sentence and word of some predicates, features of their words, if there are any.
    spans: Optional[SpanFeatures]


class States(NamedTuple):
    """`rows` indexes each part's table. A part that is left out is empty, so all zeros."""

    rows: dict[str, ndarray]
    # The tables that these states add to those of their sentences.
    tables: Parts
    sentence: ndarray
    word: ndarray
    candidate: ndarray
    # The two legal actions, of shape (states, 2): the one that adds nothing, then the other.
    actions: ndarray


class StateEncoder(nn.Module):
    def __init__(
        self,
        input_dim: int,
        state_dim: int,
        hidden_dim: int,
        layers: int,
        dropout: float,
        span_dim: int = 0,
    ) -> None:
        super().__init__()
        self.to_state = nn.Sequential(nn.Linear(input_dim, state_dim), nn.Tanh(), Dropout(dropout))
        self.stacks = nn.ModuleDict(
            {name: StackLstm(state_dim, hidden_dim, layers) for name in _STACKS}
        )
        self.buffer = BiLstm(state_dim, hidden_dim, 1)
        self.predicate = BiLstm(state_dim, hidden_dim, 1)
        self.links = nn.Embedding(LINKS, _EMBEDDING_DIM)
        self.actions = nn.Embedding(len(Action), _EMBEDDING_DIM)
        self.history = StackLstm(_EMBEDDING_DIM, hidden_dim, layers)
        self.sizes = {
            **dict.fromkeys((*_STACKS, "history"), hidden_dim),
            **dict.fromkeys(("buffer", "predicate"), 2 * hidden_dim),
            "candidate": state_dim,
            "link": _EMBEDDING_DIM,
            **({"span": span_dim} if span_dim else {}),
        }

    def forward(
        self,
        encoded: Tensor,
        lengths: ndarray,
        heads: Optional[Tensor],
        spans: Optional[SpanFeatures] = None,
    ) -> Sentences:
        """`heads` is given where links are to tell tree paths apart."""
        words = self.to_state(encoded)
        by_sentence = {
            "outer_left": self.stacks["outer_left"](words, lengths - 1),
            "outer_right": self.stacks["outer_right"](reverse(words, lengths), lengths - 1),
            "buffer": self.buffer(words, lengths),
            "predicate": self.predicate(words, lengths),
            "candidate": words,
        }
        width = words.size(1)
        tables = {name: table[:, :width].flatten(0, 1) for name, table in by_sentence.items()}
        ancestors = None if heads is None else ancestors_of(heads.cpu().numpy())
        return Sentences(words, lengths, ancestors, {**tables, "link": self.links.weight}, spans)

    def word_states(self, sentences: Sentences) -> States:
        """The state before each word is made a predicate or not, sentence by sentence."""
        width = sentences.words.size(1)
        sentence, word = (numpy.arange(width) < sentences.lengths[:, None]).nonzero()
        first = sentence * width
        rows = {
            "outer_left": first + word,
            "outer_right": first + sentences.lengths[sentence] - 1 - word,
            "buffer": first + word,
        }
        actions = numpy.tile([Action.NO_PRD, Action.PRD_GEN], (len(word), 1))
        return States(rows, {}, sentence, word, word, actions)

    def pair_states(
        self, sentences: Sentences, sentence: ndarray, predicate: ndarray, order: Order
    ) -> States:
        """The state before each of these predicates decides on each other word, in order."""
        lengths = sentences.lengths[sentence]
        sides = {"inner_left": (-1, predicate), "inner_right": (1, lengths - 1 - predicate)}
        schedules = map(_schedule, predicate.tolist(), lengths.tolist(), [order] * len(lengths))
        candidate, *depths = numpy.concatenate([numpy.zeros((3, 0), int), *schedules], axis=1)
        owner = numpy.repeat(numpy.arange(len(sentence)), lengths - 1)
        of_row, word = sentence[owner], predicate[owner]
        first = of_row * sentences.words.size(1)

        rows = {
            "outer_left": first + word - depths[0],
            "outer_right": first + lengths[owner] - 1 - word - depths[1],
            "buffer": first + word,
            "predicate": first + word,
            "candidate": first + candidate,
            "link": link_ids(sentences.ancestors, of_row, word, candidate),
        }
        tables = {}
        for (name, (direction, counts)), depth in zip(sides.items(), depths, strict=True):
            steps = numpy.arange(1, counts.max(initial=0) + 1)
            outward = take(sentences.words, predicate[:, None] + direction * steps, sentence)
            # Only the depths that exist are kept, since each row is projected later.
            exists = numpy.arange(len(steps) + 1) <= counts[:, None]
            summaries = self.stacks[name](outward, counts).flatten(0, 1)
            tables[name] = rows_at(summaries, numpy.flatnonzero(exists))
            rows[name] = (numpy.cumsum(counts + 1) - counts - 1)[owner] + depth
        if sentences.spans is not None:
            tables["span"] = sentences.spans(sentence, predicate).flatten(0, 1)
            rows["span"] = owner * sentences.words.size(1) + candidate
        arcs = numpy.where(candidate < word, Action.LEFT_ARC, Action.RIGHT_ARC)
        actions = numpy.stack([numpy.full_like(arcs, Action.NO_ARC), arcs], axis=1)
        return States(rows, tables, of_row, word, candidate, actions)


def look_up(tables: Parts, states: States, chosen: ndarray | slice = slice(None)) -> Parts:
    """The rows of `tables` that the `chosen` states hold."""
    return {
        name: rows_at(table, states.rows[name][chosen])
        for name, table in tables.items()
        if name in states.rows
    }


@lru_cache(maxsize=2**14)
def _schedule(predicate: int, length: int, order: Order) -> ndarray:
    """Each candidate in turn, and the depths of the two inner stacks then: (3, length - 1)."""
    candidates = numpy.array(visit_order(predicate, length, order), dtype=int)
    is_left = candidates < predicate
    left: ndarray = numpy.cumsum(is_left, dtype=int) - is_left
    right: ndarray = numpy.arange(length - 1) - left
    if order is Order.LEFT_TO_RIGHT:
        left = predicate - left
    elif order is Order.RIGHT_TO_LEFT:
        right = length - 1 - predicate - right
    return numpy.stack([candidates, left, right])
