import torch
from numpy import ndarray
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.transfers import send

_FARTHEST = 16


class TreeGuesser(nn.Module):
    """A biaffine scorer of each word's syntactic head. A root is its own head."""

    def __init__(self, input_dim: int, dim: int, dropout: float) -> None:
        super().__init__()
        self.sides = nn.Sequential(nn.Linear(input_dim, 2 * dim), nn.GELU(), Dropout(dropout))
        self.query = nn.Linear(dim, dim)
        self.distances = nn.Linear(dim, 2 * _FARTHEST + 1)

    def forward(self, words: Tensor, lengths: ndarray) -> Tensor:
        """Logits: (batch, dependent, head)."""
        dependents, heads = self.sides(words).chunk(2, dim=2)
        places = torch.arange(words.size(1), device=words.device)
        distances = (places - places.unsqueeze(1)).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        scores = self.query(dependents) @ heads.mT
        scores = scores + self.distances(dependents).gather(2, distances.expand_as(scores))
        return scores.masked_fill(places >= send(lengths, words.device)[:, None, None], -1e4)
