"""Matrix products in 8-bit integers, which a CPU runs about twice as fast as in fp32."""

from functools import cache
from typing import Any, Optional

import torch
from torch import Tensor, nn

# Without VNNI, x86 adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS = 127
_SCALES = ".int8_scales"
# Smaller layers gain less than it costs to round their input.
_SMALLEST = 2**15


class Int8Linear(nn.Linear):
    """
    Multiplies in int8 when it predicts on a CPU, and is a plain `Linear` otherwise. Each row of
    the input has a scale of its own, so no result depends on the rest of its batch.
    """

    _packed: Optional[tuple[Tensor, Tensor, Tensor]] = None
    _packed_version = -1

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training or torch.is_grad_enabled() or not inputs.is_cpu or not inputs.numel():
            self._packed = None
            return super().forward(inputs)
        if self._packed is None or self._packed_version != self.weight._version:
            levels, scales = round_rows(self.weight)
            packed = torch.ops.onednn.qlinear_prepack(levels, None)
            self._packed = packed, scales.flatten(), torch.zeros(len(scales), dtype=torch.long)
            self._packed_version = self.weight._version
        rows = inputs.reshape(-1, self.in_features).float()
        scales = _row_scales(rows, _INPUT_LEVELS)
        # The cast rounds down, so the half makes it round to the nearest.
        levels = torch.addcmul(rows.new_tensor(128.5), rows, scales.reciprocal()).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, *self._packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        bias = outputs.new_zeros(()) if self.bias is None else self.bias
        return torch.addcmul(bias, outputs, scales, out=outputs).view(*inputs.shape[:-1], -1)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed": None}


def use_int8(model: nn.Module) -> None:
    """Makes the larger linear layers `Int8Linear`, where the processor gains by it."""
    for module in model.modules():
        if type(module) is nn.Linear and module.weight.numel() >= _SMALLEST and _has_int8():
            module.__class__ = Int8Linear


def round_rows(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and a scale for each row, whose product is near `weights`."""
    scales = _row_scales(weights, _WEIGHT_LEVELS)
    return (weights / scales).round_().to(torch.int8), scales


def shrink_weights(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """A state dict in a quarter of the bytes."""
    small = dict(weights)
    for name, tensor in weights.items():
        if tensor.is_floating_point() and tensor.dim() == 2 and tensor.numel() >= _SMALLEST:
            small[name], small[name + _SCALES] = round_rows(tensor)
    return small


def restore_weights(weights: dict[str, Tensor]) -> None:
    """Turns what `shrink_weights` gave into an ordinary state dict, in place."""
    for name in [name for name in weights if name + _SCALES in weights]:
        weights[name] = weights[name] * weights.pop(name + _SCALES)


def _row_scales(rows: Tensor, levels: int) -> Tensor:
    largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return largest.clamp_(min=1e-20).div_(levels)


@cache
def _has_int8() -> bool:
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))
