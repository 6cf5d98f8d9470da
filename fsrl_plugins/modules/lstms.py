"""LSTMs over padded batches. Packed sequences would miss torch's fast CPU kernels."""

from typing import Optional

import numpy
import torch
from torch import Tensor, nn

from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.hardware import autocast
from fsrl_plugins.modules.int8 import in_few_sizes, predicts_on_cpu
from fsrl_plugins.modules.lstm_cells import Cell, has_quick_int8_steps
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import send

# A piece of a batch is run on its own if that saves at least this many padded steps.
_WORTH_A_CALL = 256
_WORTH_INT8 = 128


class StackLstm(nn.Module):
    """
    A Stack-LSTM's summary is that of an LSTM over what the stack holds, bottom to top. So one
    call gives the summary at every depth, which is all that pushes and pops move between.
    """

    def __init__(self, input_dim: int, hidden_dim: int, layers: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_dim, hidden_dim, layers, batch_first=True)
        self.int8 = False
        self._rounded: Optional[tuple[int, list[Cell]]] = None

    def forward(self, inputs: Tensor, lengths: numpy.ndarray) -> Tensor:
        """(batch, steps, input) -> (batch, 1 + steps, hidden). An empty stack is all zeros."""
        if not self._rounds(inputs):
            self._rounded = None
        elif lengths.any():
            return self._step_by_step(inputs, lengths)
        batch, steps, _ = inputs.shape
        if steps and not inputs.is_cpu:  # There, padding costs less than another call.
            return nn.functional.pad(self.lstm(inputs)[0], (0, 0, 1, 0))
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

    def cells(self, inputs: Tensor) -> list[Cell]:
        """Its layers, in int8 if these `inputs` would be run so."""
        layers = range(self.lstm.num_layers)
        if not self._rounds(inputs):
            return [Cell(self.lstm, layer, int8=False) for layer in layers]
        version = next(self.parameters())._version
        if (rounded := self._rounded) is None or rounded[0] != version:
            rounded = self._rounded = version, [Cell(self.lstm, i, int8=True) for i in layers]
        return rounded[1]

    def _rounds(self, inputs: Tensor) -> bool:
        return self.int8 and predicts_on_cpu(self, inputs)

    def _step_by_step(self, inputs: Tensor, lengths: numpy.ndarray) -> Tensor:
        """Torch has no int8 LSTM. The longest rows go first, so that each step takes a prefix."""
        batch, steps, _ = inputs.shape
        order = numpy.argsort(-lengths, kind="stable")
        step, rank = (numpy.arange(steps)[:, None] < lengths[order]).nonzero()
        outputs = inputs.new_zeros(batch, 1 + steps, self.lstm.hidden_size)
        packed = inputs[order[rank], step]
        for cell in self.cells(inputs):
            hidden = memory = outputs[:, 0]
            summaries = []
            for share in cell.share(packed).split(numpy.bincount(step).tolist()):
                if (alive := share.size(0)) < hidden.size(0):
                    hidden, memory = hidden[:alive], memory[:alive]
                hidden, memory = cell.step(share, hidden, memory)
                summaries.append(hidden)
            packed = torch.cat(summaries)
        outputs[order[rank], step + 1] = packed
        return outputs


class Pusher:
    """Runs a `StackLstm` one push at a time, where each input is one of a few `items`."""

    def __init__(self, stack: StackLstm, items: Tensor) -> None:
        self._cells = stack.cells(items)
        self._shares = self._cells[0].share(items)
        self._shape = 2 * stack.lstm.num_layers, stack.lstm.hidden_size

    def empty(self, batch: int) -> Tensor:
        """The state for `push`: (batch, 2 * layers, hidden), with the summary last."""
        return self._shares.new_zeros(batch, *self._shape)

    def push(self, state: Tensor, items: Tensor) -> Tensor:
        first_share = self._shares.index_select(0, items)
        before = state.unbind(1)
        after: list[Tensor] = []
        for cell, memory, hidden in zip(self._cells, before[::2], before[1::2], strict=True):
            share = cell.share(after[-1]) if after else first_share
            after += reversed(cell.step(share, hidden, memory))
        return torch.stack(after, dim=1)


def use_int8_lstms(model: nn.Module) -> None:
    """Has the larger LSTMs predict in int8, where the processor gains by it."""
    for module in model.modules():
        if isinstance(module, StackLstm):
            module.int8 = module.lstm.hidden_size >= _WORTH_INT8 and has_quick_int8_steps()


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

    def packed(self, inputs: Tensor, packing: Packing, precision: str) -> Tensor:
        """(tokens, input) -> (tokens, 2 * hidden), for rows of nearly equal length."""
        rows, dtype = in_few_sizes(len(packing.lengths)), inputs.dtype
        directions = []
        for steps in (packing.places, packing.lengths[packing.rows] - 1 - packing.places):
            slots = steps * rows + packing.rows
            tokens = numpy.zeros(packing.width * rows, numpy.int64)
            tokens[slots] = numpy.arange(len(slots))
            directions.append((send(tokens, packing.device), send(slots, packing.device)))
        with autocast(packing.device, precision):
            for stacks in zip(self.rightward, self.leftward, strict=True):
                halves = []
                for stack, (to_steps, back) in zip(stacks, directions, strict=True):
                    # Each step's rows lie together, which is how the kernel takes them.
                    by_step = inputs.index_select(0, to_steps).view(packing.width, rows, -1)
                    outputs, _ = stack.get_submodule("lstm")(by_step.transpose(0, 1))
                    halves.append(outputs.transpose(0, 1).flatten(0, 1).index_select(0, back))
                inputs = self.dropout(torch.cat(halves, dim=1))
        return inputs.to(dtype)


def reverse(inputs: Tensor, lengths: numpy.ndarray) -> Tensor:
    """Reverses each row within its length."""
    return take(inputs, lengths[:, None] - 1 - numpy.arange(inputs.size(1)))


def take(table: Tensor, steps: numpy.ndarray, rows: numpy.ndarray | None = None) -> Tensor:
    """`table[rows[i], steps[i, j]]`, with `steps` clipped to the table."""
    rows = numpy.arange(len(table)) if rows is None else rows
    flat = rows[:, None] * table.size(1) + steps.clip(0, table.size(1) - 1)
    return nn.functional.embedding(send(flat, table.device), table.flatten(0, 1))
