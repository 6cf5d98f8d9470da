"""The layers of an LSTM for prediction, a step at a time, in floats or in int8."""

from typing import Any

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.int8 import Int8Product, has_int8


class _Product:
    def __init__(self, weight: Tensor) -> None:
        self._weight = weight.T

    def added_to(self, base: Tensor, inputs: Tensor) -> Tensor:
        return torch.addmm(base, inputs, self._weight)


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
        product = Int8Product if int8 else _Product
        self._input, self._hidden = product(of_input), product(of_hidden)

    def share(self, inputs: Tensor) -> Tensor:
        """What (rows, features) of input add to the four gates."""
        return self._input.added_to(self._bias, inputs)

    def step(self, share: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The next `hidden` and `memory`."""
        admit, forget, update, output = self._hidden.added_to(share, hidden).sigmoid_().chunk(4, 1)
        memory = (forget * memory).addcmul_(admit, update, value=4).sub_(admit, alpha=2)
        return torch.addcmul(output, output, memory.sigmoid(), value=-2), memory


def has_quick_int8_steps() -> bool:
    """Without VNNI, a step gains less than it costs."""
    return has_int8() and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
