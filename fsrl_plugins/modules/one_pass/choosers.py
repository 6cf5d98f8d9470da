"""Choose a target's frame, or a predicate's sense."""

import numpy
import torch
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.one_pass.targets import Targets, bits_of
from fsrl_plugins.modules.transfers import rows_at, send
from fsrl_plugins.ragged import Tables
from fsrl_plugins.text.aliases import MATCH_BITS
from fsrl_plugins.text.lexical_units import IN_PART, MATCH_KINDS, REACH


class FrameChooser(nn.Module):
    """
    Scores every frame for a target. The lexicon's candidates get a bonus, which is learnt for each
    kind of match, so a word that the lexicon lacks still gets the frame that fits it best.
    """

    def __init__(self, input_dim: int, frame_dim: int, dropout: float) -> None:
        super().__init__()
        self.target = nn.Sequential(nn.Linear(input_dim, frame_dim), Dropout(dropout))
        self.bonus = nn.Linear(input_dim, MATCH_KINDS)
        nn.init.constant_(self.bonus.bias, 7.0)

    def forward(self, vectors: Tensor, frames: Tensor, candidates: tuple[ndarray, ...]) -> Tensor:
        """`candidates` is from `matching_units`. Gives log-probabilities: (targets, frames)."""
        scores = (self.target(vectors) * (4 / frames.size(1) ** 0.5) @ frames.T).float()
        targets, frame, kinds = candidates
        earned = rows_at(self.bonus(vectors).float().flatten(), targets * MATCH_KINDS + kinds)
        cells = send(targets * len(frames) + frame, scores.device)
        bonus = torch.zeros_like(scores).flatten().scatter_reduce_(0, cells, earned, "amax")
        return (scores + bonus.view_as(scores)).log_softmax(-1)


def matching_units(matches: Tables, targets: Targets, starts: ndarray) -> tuple[ndarray, ...]:
    """
    The target, frame and kind of each match, where `starts` has each row's first word. A unit
    matches a target of just its words, and in part a longer one that holds it.
    """
    owners, places = targets.members.nonzero()
    member, _, rows = matches.of(starts[targets.rows[owners]] + places)
    index, (joined, frames, kinds) = owners[member], rows.T
    whole = (places[member] == targets.firsts[index]) & (joined == targets.following(REACH)[index])
    kept = whole | (joined == 0)
    return index[kept], frames[kept], numpy.where(whole, kinds, IN_PART)[kept]


class SenseChooser(nn.Module):
    """Chooses among the role sets that list a predicate's word, and no others."""

    def __init__(self, input_dim: int, hidden_dim: int, sense_dim: int, dropout: float) -> None:
        super().__init__()
        self.sizes = [sense_dim, MATCH_BITS]
        self.predicate = nn.Sequential(
            nn.Linear(input_dim, 2 * hidden_dim),
            nn.ReLU(),
            Dropout(dropout),
            nn.Linear(2 * hidden_dim, sum(self.sizes)),
        )

    def forward(
        self, vectors: Tensor, predicates: ndarray, senses: Tensor, bits: ndarray
    ) -> Tensor:
        """The score of each candidate: one of the `predicates`, a sense's vector, and its match."""
        queries = rows_at(self.predicate(vectors).float(), predicates)
        for_sense, for_match = queries.split(self.sizes, dim=1)
        fit = (for_sense * senses).sum(1) * (2 / senses.size(1) ** 0.5)
        return fit + 2 * (for_match * send(bits_of(bits, MATCH_BITS), fit.device)).sum(1)
