"""Matrix products in 8-bit integers, which a CPU runs about twice as fast as in fp32."""

import threading
import weakref
from functools import cache
from typing import Any, NamedTuple, Optional

import torch
from torch import Tensor, nn
from transformers.activations import GELUActivation

# Without VNNI, x86 adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS = 255
_SCALES = ".int8_scales"
# Smaller layers gain less than it costs to round their input.
_SMALLEST = 2**15
_FEW_ROWS = 16


class _Packed(NamedTuple):
    weights: tuple[Tensor, Tensor, Tensor]
    sums: Tensor
    bias: Tensor
    version: int


class Int8Linear(nn.Linear):
    """
    Multiplies in int8 when it predicts on a CPU, outside autocast, and is a plain `Linear`
    otherwise. Each row of the input has a scale of its own, so the rest of its batch is no matter.
    """

    _packed: Optional[_Packed] = None
    shares_input = False

    def forward(self, inputs: Tensor) -> Tensor:
        if not predicts_on_cpu(self, inputs) or torch.is_autocast_enabled("cpu"):
            self._packed = None
            return super().forward(inputs)
        if (packed := self._packed) is None or packed.version != self.weight._version:
            packed = self._packed = self._pack()
        levels, steps, lowest = _last_input.rounded(inputs, keep=self.shares_input)
        outputs = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, *packed.weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(packed.bias, outputs, steps, out=outputs).addcmul_(lowest, packed.sums)
        return outputs.view(*inputs.shape[:-1], -1)

    def _pack(self) -> _Packed:
        # Twice the levels still hold a shrunk archive's weights exactly.
        levels, scales = round_rows(self.weight, _WEIGHT_LEVELS * (2 if _has_vnni() else 1))
        scales, zeros = scales.flatten(), torch.zeros(len(scales), dtype=torch.long)
        weights = torch.ops.onednn.qlinear_prepack(levels, None), scales, zeros
        bias = scales.new_zeros(()) if self.bias is None else self.bias
        return _Packed(
            weights, levels.sum(1, dtype=torch.float32) * scales, bias, self.weight._version
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed": None}


class _LastInput(threading.local):
    """Attention gives one tensor to three layers in a row, which share its rounding."""

    _source: Optional[weakref.ref[Tensor]] = None

    def rounded(self, inputs: Tensor, keep: bool) -> tuple[Tensor, Tensor, Tensor]:
        if not keep:
            return _rounded(inputs)
        if self._source is None or self._source() is not inputs:
            self._source, self._rounded = weakref.ref(inputs), _rounded(inputs)
        return self._rounded


_last_input = _LastInput()


def _rounded(inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row as levels from 0 to 255, with the size of its steps and its lowest value."""
    rows = inputs.reshape(-1, inputs.size(-1))
    # A transformer's outliers lie on one side of zero, so each row spans its own range.
    lowest = rows.amin(1, keepdim=True)
    steps = (rows.amax(1, keepdim=True) - lowest).clamp_(min=1e-6).div_(_INPUT_LEVELS)
    # The cast rounds down, so the half makes it round to the nearest.
    return (rows * steps.reciprocal()).add_(0.5 - lowest / steps).to(torch.uint8), steps, lowest


class _GeluInPlace(GELUActivation):
    """Its input is a linear layer's output, which nothing else reads, and the largest tensor."""

    def forward(self, inputs: Tensor) -> Tensor:
        is_ours = predicts_on_cpu(self, inputs)
        return torch.ops.aten.gelu_(inputs) if is_ours else super().forward(inputs)


class SteadyLinear(nn.Linear):
    """
    For a float layer whose output is rounded later. A CPU multiplies a few rows by other code than
    many, and rounding would blow the last bit up, so a few rows are padded.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.numel() // self.in_features
        if rows >= _FEW_ROWS or not predicts_on_cpu(self, inputs):
            return super().forward(inputs)
        padded = nn.functional.pad(inputs.reshape(rows, -1), (0, 0, 0, _FEW_ROWS - rows))
        return super().forward(padded)[:rows].view(*inputs.shape[:-1], -1)


def predicts_on_cpu(module: nn.Module, inputs: Tensor) -> bool:
    return inputs.is_cpu and inputs.numel() > 0 and not (module.training or torch.is_grad_enabled())


def use_int8(model: nn.Module) -> None:
    """Makes the larger linear layers `Int8Linear`, where the processor gains by it."""
    for name, module in model.named_modules():
        if type(module) is nn.Linear and module.weight.numel() >= _SMALLEST and _has_int8():
            module.__class__ = Int8Linear
            vars(module)["shares_input"] = name.endswith((".query", ".key", ".value"))
        elif type(module) is GELUActivation:
            module.__class__ = _GeluInPlace
    use_steady_floats(model)


def use_steady_floats(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = SteadyLinear


def round_rows(weights: Tensor, levels: int = _WEIGHT_LEVELS) -> tuple[Tensor, Tensor]:
    """Integers, and a scale for each row, whose product is near `weights`."""
    scales = weights.abs().amax(1, keepdim=True).clamp_(min=1e-20) / levels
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


@cache
def _has_int8() -> bool:
    return torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))


def _has_vnni() -> bool:
    return any(map(torch.cpu.get_capabilities().get, ("avx512_vnni", "avx_vnni")))
