from collections.abc import Sequence

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.text.lexical_units import MATCH_KINDS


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

    def forward(
        self, targets: Tensor, frames: Tensor, candidates: Sequence[Sequence[tuple[int, int]]]
    ) -> Tensor:
        """
        `candidates` has the (frame, kind of match) pairs of each target. The result is
        log-probabilities: (targets, frames).
        """
        scores = (self.target(targets) @ frames.T).float() * (4 / frames.size(1) ** 0.5)
        matches = [(row, *match) for row, own in enumerate(candidates) for match in own]
        rows, frame, kinds = (
            torch.tensor(matches, dtype=torch.long).view(-1, 3).to(targets.device).unbind(1)
        )
        bonus = (
            torch.zeros_like(scores)
            .flatten()
            .scatter_reduce(
                0, rows * len(frames) + frame, self.bonus(targets).float()[rows, kinds], "amax"
            )
        )
        return (scores + bonus.view_as(scores)).log_softmax(-1)
