from torch import Tensor, nn

from fsrl_plugins.modules.attention import Attention
from fsrl_plugins.modules.dropout import Dropout


class MixerLayer(nn.Module):
    """A transformer layer on packed tokens."""

    def __init__(self, dim: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attend = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, 3 * dim))
        self.merge = nn.Sequential(nn.Linear(dim, dim), Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim),
            nn.Linear(dim, 2 * dim),
            nn.ReLU(inplace=True),
            nn.Linear(2 * dim, dim),
            Dropout(dropout),
        )

    def forward(self, tokens: Tensor, attention: Attention) -> Tensor:
        tokens = self.merge(attention(self.attend(tokens), self.heads)).add_(tokens)
        return self.feed_forward(tokens).add_(tokens)
