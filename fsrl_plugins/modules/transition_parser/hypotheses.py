"""The beams of all the sentences of a batch, as one table with a row for each hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy
import torch
from numpy import ndarray
from torch import Tensor

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.transfers import rows_at


@dataclass
class Hypotheses:
    sentence: ndarray
    score: ndarray
    # Marks the path that greedy decoding takes, which is never pruned.
    greedy: ndarray
    # Shape: (rows, words). The log-probability of each PRD-GEN taken, and NaN for other words.
    predicates: ndarray
    # Shape: (rows, arcs, 2), padded. Each arc's number among all those made, and its pair state's.
    arcs: ndarray
    # The state of the action history's LSTM.
    history: Tensor

    def __len__(self) -> int:
        return len(self.sentence)

    def __getitem__(self, rows: ndarray) -> "Hypotheses":
        rows = rows.nonzero()[0] if rows.dtype == bool else rows
        arrays = (self.sentence, self.score, self.greedy, self.predicates, self.arcs)
        sentence, score, greedy, predicates, arcs = (array[rows] for array in arrays)
        return Hypotheses(sentence, score, greedy, predicates, arcs, rows_at(self.history, rows))

    def add_arcs(self, rows: ndarray, arcs: ndarray) -> None:
        counts = (self.arcs[rows, :, 0] != PADDING).sum(1)
        self.arcs = _widen(self.arcs, counts.max() + 1)
        self.arcs[rows, counts] = arcs

    @staticmethod
    def join(groups: Sequence["Hypotheses"]) -> "Hypotheses":
        width = max(group.arcs.shape[1] for group in groups)
        return Hypotheses(
            numpy.concatenate([group.sentence for group in groups]),
            numpy.concatenate([group.score for group in groups]),
            numpy.concatenate([group.greedy for group in groups]),
            numpy.concatenate([group.predicates for group in groups]),
            numpy.concatenate([_widen(group.arcs, width) for group in groups]),
            torch.cat([group.history for group in groups]),
        )


def best_scores(sentence: ndarray, score: ndarray, sentences: int) -> ndarray:
    best = numpy.full(sentences, -numpy.inf)
    numpy.maximum.at(best, sentence, score)
    return best


def survivors(
    group: ndarray, score: ndarray, greedy: ndarray, floor: ndarray, size: int
) -> ndarray:
    """The rows to keep: the greedy ones, and each group's best `size - 1` others above `floor`."""
    others = numpy.flatnonzero(~greedy & (score > floor))
    others = others[numpy.lexsort((-score[others], group[others]))]
    rank = numpy.arange(len(others)) - numpy.searchsorted(group[others], group[others])
    return numpy.concatenate([numpy.flatnonzero(greedy), others[rank < size - 1]])


def _widen(arcs: ndarray, width: int) -> ndarray:
    if width <= arcs.shape[1]:
        return arcs
    return numpy.hstack([arcs, numpy.full((len(arcs), width - arcs.shape[1], 2), PADDING)])
