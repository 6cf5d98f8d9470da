"""A child-sum TreeLSTM (Tai et al., 2015), and a pass back down, as in Miwa and Bansal (2016)."""

import torch
from torch import Tensor, nn

from fsrl_plugins.modules import PADDING


class TreeLstm(nn.Module):
    """Runs all the words of a batch that lie at one depth together."""

    def __init__(self, input_dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.hidden_dim = hidden_dim
        # Input, output, update and forget gates: the four upward, then the four downward.
        self.from_word = nn.Linear(input_dim, 8 * hidden_dim)
        self.from_children = nn.Linear(hidden_dim, 3 * hidden_dim, bias=False)
        self.forget_child = nn.Linear(hidden_dim, hidden_dim, bias=False)
        self.from_head = nn.Linear(hidden_dim, 4 * hidden_dim, bias=False)

    def forward(self, words: Tensor, heads: Tensor, depths: Tensor) -> Tensor:
        """(batch, words, input) -> (batch, words, 2 * hidden). Heads count from 1."""
        batch, length, _ = words.shape
        real = (depths != PADDING).flatten().nonzero().squeeze(1)
        nodes = real[depths.flatten()[real].argsort(stable=True)]
        sizes = depths.flatten()[nodes].bincount().tolist()
        # Each node's head, as a position within the level above.
        position = torch.zeros_like(depths.flatten())
        position[nodes] = torch.cat([torch.arange(size) for size in sizes]).to(nodes.device)
        flat_heads = nodes // length * length + (heads.flatten()[nodes] - 1).clamp(min=0)
        parents = position[flat_heads].split(sizes)

        up, down = self.from_word(words.flatten(0, 1)[nodes]).chunk(2, dim=-1)
        hidden = [
            self._upward(up.split(sizes), parents),
            self._downward(down.split(sizes), parents),
        ]
        output = words.new_zeros(batch * length, 2 * self.hidden_dim)
        return output.index_copy(0, nodes, torch.cat(hidden, dim=-1)).view(batch, length, -1)

    def _upward(self, levels: tuple[Tensor, ...], parents: tuple[Tensor, ...]) -> Tensor:
        hidden = cell = levels[0].new_zeros(0, self.hidden_dim)
        heads, outputs = parents[0][:0], []
        for level, own_heads in zip(reversed(levels), reversed(parents), strict=True):
            gates, forget = level.split(3 * self.hidden_dim, dim=-1)
            zeros = torch.zeros_like(forget)
            kept = (forget[heads] + self.forget_child(hidden)).sigmoid() * cell
            gates = gates + self.from_children(zeros.index_add(0, heads, hidden))
            hidden, cell = _cell(gates, zeros.index_add(0, heads, kept))
            heads = own_heads
            outputs.append(hidden)
        return torch.cat(outputs[::-1])

    def _downward(self, levels: tuple[Tensor, ...], parents: tuple[Tensor, ...]) -> Tensor:
        hidden, cell = _cell(levels[0][:, : 3 * self.hidden_dim], 0)
        outputs = [hidden]
        for level, heads in zip(levels[1:], parents[1:], strict=True):
            gates, forget = (level + self.from_head(hidden[heads])).split(3 * self.hidden_dim, -1)
            hidden, cell = _cell(gates, forget.sigmoid() * cell[heads])
            outputs.append(hidden)
        return torch.cat(outputs)


def _cell(gates: Tensor, kept: Tensor | float) -> tuple[Tensor, Tensor]:
    admit, output, update = gates.chunk(3, dim=-1)
    cell = admit.sigmoid() * update.tanh() + kept
    return output.sigmoid() * cell.tanh(), cell
