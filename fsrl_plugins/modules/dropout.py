"""Dropout for CPUs, where drawing torch's masks takes a sixth of a transformer's training step."""

import numpy
import torch
from torch import Tensor, nn

_LEVELS = 2**16


def dropout(inputs: Tensor, rate: float) -> Tensor:
    """Cuts each 64 random bits into four draws. The seed is torch's, so runs repeat."""
    if not inputs.is_cpu or not 0 < rate < 0.99:
        return nn.functional.dropout(inputs, rate)
    generator = numpy.random.SFC64(int(torch.randint(2**62, ())))
    draws = generator.random_raw(inputs.numel() // 4 + 1).view(numpy.uint16)[: inputs.numel()]
    threshold = round(rate * _LEVELS)
    kept = torch.from_numpy((draws >= threshold).view(numpy.uint8)).view(inputs.shape)
    # The mask stays in bytes, which is how the backward pass then keeps it.
    return (inputs * kept).mul_(_LEVELS / (_LEVELS - threshold))


class Dropout(nn.Dropout):
    def forward(self, inputs: Tensor) -> Tensor:
        return dropout(inputs, self.p) if self.training else inputs


def use_quick_dropout(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p))
