"""Choose a target's frame, or a predicate's sense."""

import torch
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.one_pass.targets import Targets, bits_of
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

    def forward(self, vectors: Tensor, frames: Tensor, candidates: tuple[Tensor, ...]) -> Tensor:
        """`candidates` is from `matching_units`. Gives log-probabilities: (targets, frames)."""
        scores = (self.target(vectors) @ frames.T).float() * (4 / frames.size(1) ** 0.5)
        targets, frame, kinds = candidates
        earned = self.bonus(vectors).float()[targets, kinds]
        bonus = torch.zeros_like(scores).flatten()
        bonus = bonus.scatter_reduce(0, targets * len(frames) + frame, earned, "amax")
        return (scores + bonus.view_as(scores)).log_softmax(-1)


def matching_units(matches: Tensor, targets: Targets) -> tuple[Tensor, Tensor, Tensor]:
    """
    The target, frame and kind of each match. A unit matches a target of just its words, and in
    part a longer one that holds it.
    """
    firsts = matches[..., 0][targets.rows]
    inside = targets.members.gather(1, firsts.clamp(min=0)) & (firsts != PADDING)
    index, places = inside.nonzero(as_tuple=True)
    first, joined, frames, kinds = matches[targets.rows[index], places].unbind(1)
    following, size = targets.following(REACH), targets.members.sum(1)
    same_rest = (bits_of(joined, REACH) == following[index]).all(1)
    in_reach = size == 1 + following.sum(1)
    whole = (first == targets.firsts[index]) & same_rest & in_reach[index]
    kept = whole | (joined == 0)
    return index[kept], frames[kept], torch.where(whole, kinds, IN_PART)[kept]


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

    def forward(self, vectors: Tensor, predicates: Tensor, senses: Tensor, bits: Tensor) -> Tensor:
        """The score of each candidate: one of the `predicates`, a sense's vector, and its match."""
        queries = self.predicate(vectors).float().index_select(0, predicates)
        for_sense, for_match = queries.split(self.sizes, dim=1)
        fit = (for_sense * senses).sum(1) * (2 / senses.size(1) ** 0.5)
        return fit + 2 * (for_match * bits_of(bits, MATCH_BITS)).sum(1)
