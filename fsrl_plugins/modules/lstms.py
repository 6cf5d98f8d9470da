"""LSTMs over padded batches. Packed sequences would miss torch's fast CPU kernels."""

from typing import Any

import numpy
import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout

# A piece of a batch is run on its own if that saves at least this many padded steps.
_WORTH_A_CALL = 256


class StackLstm(nn.Module):
    """
    A Stack-LSTM's summary is that of an LSTM over what the stack holds, bottom to top. So one
    call gives the summary at every depth, which is all that pushes and pops move between.
    """

    def __init__(self, input_dim: int, hidden_dim: int, layers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_dim, hidden_dim, layers, batch_first=True)

    def forward(self, inputs: Tensor, lengths: numpy.ndarray) -> Tensor:
        """(batch, steps, input) -> (batch, 1 + steps, hidden). An empty stack is all zeros."""
        batch, steps, _ = inputs.shape
        order = numpy.argsort(-lengths, kind="stable")
        inputs = inputs[order]
        pieces = [inputs.new_zeros(batch, 1, self.lstm.hidden_size)]
        state, start = None, 0
        for stop in _cuts(lengths):
            alive = int((lengths > start).sum())
            if state is not None:
                state = tuple(part[:, :alive].contiguous() for part in state)
            outputs, state = self.lstm(inputs[:alive, start:stop], state)
            pieces.append(nn.functional.pad(outputs, (0, 0, 0, 0, 0, batch - alive)))
            start = stop
        pieces.append(inputs.new_zeros(batch, steps - start, self.lstm.hidden_size))
        return torch.cat(pieces, dim=1)[numpy.argsort(order)]


class Pusher:
    """Runs a `StackLstm` one push at a time, where each input is one of a few `items`."""

    def __init__(self, stack: StackLstm, items: Tensor) -> None:
        self._layers: list[Any] = [list(weights) for weights in stack.lstm.all_weights]
        # A one-hot input looks up its item's share of the gates.
        self._layers[0][0] = (items @ self._layers[0][0].T).T
        self._one_hot = torch.eye(len(items)).to(items)
        self._shape = 2 * stack.lstm.num_layers, stack.lstm.hidden_size

    def empty(self, batch: int) -> Tensor:
        """The state for `push`: (batch, 2 * layers, hidden), with the summary last."""
        return self._one_hot.new_zeros(batch, *self._shape)

    def push(self, state: Tensor, items: numpy.ndarray) -> Tensor:
        inputs, before, after = self._one_hot[items], state.unbind(1), []
        for weights, cell, hidden in zip(self._layers, before[::2], before[1::2], strict=True):
            inputs, cell = torch.lstm_cell(inputs, [hidden, cell], *weights)
            after += [cell, inputs]
        return torch.stack(after, dim=1)


def _cuts(lengths: numpy.ndarray) -> list[int]:
    """The steps at which to drop the rows that have ended."""
    cuts, longest = [0], int(lengths.max(initial=0))
    for length in numpy.unique(lengths[lengths > 0]).tolist():
        alive = lengths > cuts[-1]
        ended = int((alive & (lengths <= length)).sum())
        if length == longest or (
            ended * 4 >= alive.sum() and ended * (longest - length) >= _WORTH_A_CALL
        ):
            cuts.append(length)
    return cuts[1:]


class BiLstm(nn.Module):
    def __init__(self, input_dim: int, hidden_dim: int, layers: int, dropout: float = 0.0) -> None:
        super().__init__()
        sizes = [input_dim] + [2 * hidden_dim] * (layers - 1)
        self.rightward = nn.ModuleList(StackLstm(size, hidden_dim, 1) for size in sizes)
        self.leftward = nn.ModuleList(StackLstm(size, hidden_dim, 1) for size in sizes)
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, lengths: numpy.ndarray) -> Tensor:
        """(batch, words, input) -> (batch, words, 2 * hidden)"""
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            backward = reverse(leftward(reverse(inputs, lengths), lengths)[:, 1:], lengths)
            inputs = self.dropout(torch.cat([rightward(inputs, lengths)[:, 1:], backward], dim=-1))
        return inputs


def reverse(inputs: Tensor, lengths: numpy.ndarray) -> Tensor:
    """Reverses each row within its length."""
    return take(inputs, lengths[:, None] - 1 - numpy.arange(inputs.size(1)))


def take(table: Tensor, steps: numpy.ndarray, rows: numpy.ndarray | None = None) -> Tensor:
    """`table[rows[i], steps[i, j]]`, with `steps` clipped to the table."""
    rows = numpy.arange(len(table)) if rows is None else rows
    flat = rows[:, None] * table.size(1) + steps.clip(0, table.size(1) - 1)
    return nn.functional.embedding(torch.as_tensor(flat, device=table.device), table.flatten(0, 1))
