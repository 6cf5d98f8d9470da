"""The layers of an LSTM for prediction, a step at a time, in floats or in int8."""

from typing import Any

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.int8 import round_rows

_LEVELS = 127


class _Product:
    def __init__(self, weight: Tensor) -> None:
        self._weight = weight.T

    def added_to(self, base: Tensor, inputs: Tensor) -> Tensor:
        return torch.addmm(base, inputs, self._weight)


class _Int8Product:
    """
    `Int8Linear`'s kernel is compiled anew for each number of rows, which a step cannot afford.
    `bounded` inputs lie between -1 and 1; others get a scale for each row.
    """

    def __init__(self, weight: Tensor, bounded: bool) -> None:
        levels, scales = round_rows(weight, _LEVELS)
        self._weight, self._scales = levels.T.contiguous(), scales.flatten() / _LEVELS
        self._bounded = bounded

    def added_to(self, base: Tensor, inputs: Tensor) -> Tensor:
        if self._bounded:
            return torch.addcmul(base, self._sums(inputs * _LEVELS), self._scales)
        peaks = inputs.abs().amax(1, keepdim=True).clamp_(min=1e-6)
        sums = self._sums(inputs * (_LEVELS / peaks)).float().mul_(peaks)
        return torch.addcmul(base, sums, self._scales, out=sums)

    def _sums(self, levels: Tensor) -> Tensor:
        return torch._int_mm(levels.round_().to(torch.int8), self._weight)


class Cell:
    """
    Torch's tanh takes six times as long as its sigmoid, so tanh(x) is 1 - 2 sigmoid(-2x) here.
    The -2 is folded into the update gate's weights, and `memory` is -2 times the cell state.
    """

    def __init__(self, lstm: nn.LSTM, layer: int, int8: bool) -> None:
        weights: Any = lstm.all_weights[layer]
        factors = weights[0].new_tensor([1, 1, -2, 1]).repeat_interleave(lstm.hidden_size)
        of_input, of_hidden = (weight * factors[:, None] for weight in weights[:2])
        self._bias = (weights[2] + weights[3]) * factors
        self._input = _Int8Product(of_input, bounded=layer > 0) if int8 else _Product(of_input)
        self._hidden = _Int8Product(of_hidden, bounded=True) if int8 else _Product(of_hidden)

    def share(self, inputs: Tensor) -> Tensor:
        """What (rows, features) of input add to the four gates."""
        return self._input.added_to(self._bias, inputs)

    def step(self, share: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The next `hidden` and `memory`."""
        admit, forget, update, output = self._hidden.added_to(share, hidden).sigmoid_().chunk(4, 1)
        memory = (forget * memory).addcmul_(admit, update, value=4).sub_(admit, alpha=2)
        return torch.addcmul(output, output, memory.sigmoid(), value=-2), memory


def has_quick_int8_steps() -> bool:
    """Elsewhere, `torch._int_mm` is a plain loop."""
    has_vnni = bool(torch.cpu.get_capabilities().get("avx512_vnni"))
    return has_vnni and torch.backends.mkldnn.is_available()
