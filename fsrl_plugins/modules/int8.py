"""Matrix products in 8-bit integers, which a CPU runs up to four times as fast as in fp32."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, Optional, Self

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.hardware import autocast

# Without VNNI, x86 adds pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHT_LEVELS = 63
_SCALES = ".int8_scales"
_WORTH_SHRINKING = 2**15
# Smaller layers gain less than it costs to round their input.
_WORTH_ROUNDING = 2**13
_FEW_ROWS = 16


class Int8Product:
    """Each row of the input has a range of its own, so the rest of its batch is no matter."""

    def __init__(self, weight: Tensor) -> None:
        self._spare = -weight.size(1) % 4  # The floats that follow a row's levels must be aligned.
        weight = nn.functional.pad(weight, (0, self._spare))
        # Twice the levels still hold a shrunk archive's weights exactly.
        levels, scales = round_rows(weight, _WEIGHT_LEVELS * (2 if _has_vnni() else 1))
        scales, zeros = scales.flatten(), torch.zeros(len(scales), dtype=torch.long)
        packed = torch.ops.onednn.qlinear_prepack(levels, None)
        plain_output: tuple = (None, 1.0, 0, torch.float32, "none", [], "")
        self._settings = 1.0, 0, packed, scales, zeros, *plain_output
        self._sums = levels.sum(1, dtype=torch.float32) * scales
        self._columns = [weight.size(1) // 4, 1, 1]
        self._round = torch.ops.quantized.embedding_bag_byte_prepack.default
        self._multiply = torch.ops.onednn.qlinear_pointwise.default

    def added_to(self, base: Tensor, inputs: Tensor) -> Tensor:
        """`base + inputs @ weight.T`"""
        if self._spare:
            inputs = nn.functional.pad(inputs, (0, self._spare))
        # In one pass, each row's levels from 0 to 255, then its step and its lowest value.
        rounded, rows = self._round(inputs), inputs.shape[0]
        _, steps, lowest = rounded.view(torch.float32).split_with_sizes(self._columns, 1)
        levels = torch.constant_pad_nd(rounded, (0, -8, 0, in_few_sizes(rows) - rows))
        outputs = self._multiply(levels, *self._settings)[:rows]
        return torch.addcmul(base, outputs, steps, out=outputs).addcmul_(lowest, self._sums)


def in_few_sizes(count: int) -> int:
    """`count`, rounded up by an eighth at most. A kernel is compiled for each size that is new."""
    step = max(1 << count.bit_length() >> 4, 4)
    return -(-count // step) * step


class Int8Linear(nn.Linear):
    """Multiplies in int8 when it predicts on a CPU, and is a plain `Linear` otherwise."""

    _packed: Optional[tuple[Int8Product, Tensor]] = None

    def forward(self, inputs: Tensor) -> Tensor:
        return multiply_together(inputs, self)

    def in_int8(self, inputs: Tensor, layers: tuple[nn.Linear, ...]) -> Tensor:
        if (packed := self._packed) is None:
            weight, bias = _joined(layers)
            packed = self._packed = Int8Product(weight), torch.zeros(()) if bias is None else bias
        product, bias = packed
        if inputs.ndim == 2:
            return product.added_to(bias, inputs)
        rows = inputs.reshape(-1, self.in_features)
        return product.added_to(bias, rows).view(*inputs.shape[:-1], -1)

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._packed = None
        return super().train(mode)

    def _load_from_state_dict(self, *args: Any) -> None:
        self._packed = None
        super()._load_from_state_dict(*args)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed": None}


class SteadyLinear(nn.Linear):
    """
    For a float layer whose output is rounded later. A CPU multiplies a few rows by other code than
    many, and rounding would blow the last bit up, so a few rows are padded.
    """

    def forward(self, inputs: Tensor) -> Tensor:
        return multiply_together(inputs, self)


def multiply_together(inputs: Tensor, *layers: nn.Linear) -> Tensor:
    """The outputs of the layers side by side, from one product."""
    first = layers[0]
    predicts = predicts_on_cpu(first, inputs)
    if predicts and isinstance(first, Int8Linear):
        return first.in_int8(inputs, layers)
    rows = inputs.numel() // first.in_features
    if predicts and rows < _FEW_ROWS and isinstance(first, SteadyLinear):
        padded = nn.functional.pad(inputs.reshape(rows, -1), (0, 0, 0, _FEW_ROWS - rows))
        return nn.functional.linear(padded, *_joined(layers))[:rows].view(*inputs.shape[:-1], -1)
    return nn.functional.linear(inputs, *_joined(layers))


def _joined(layers: tuple[nn.Linear, ...]) -> tuple[Tensor, Optional[Tensor]]:
    if len(layers) == 1:
        return layers[0].weight, layers[0].bias
    return torch.cat([each.weight for each in layers]), torch.cat([each.bias for each in layers])


def predicts_on_cpu(module: nn.Module, inputs: Tensor) -> bool:
    return inputs.is_cpu and inputs.numel() > 0 and not (module.training or torch.is_grad_enabled())


def autocast_unless_int8(
    module: nn.Module, device: torch.device, precision: str
) -> AbstractContextManager:
    """int8 beats bf16, and casts between the two would undo the gain."""
    return autocast(device, "fp32" if is_in_int8(module, device) else precision)


def is_in_int8(module: nn.Module, device: torch.device) -> bool:
    predicts = device.type == "cpu" and not (module.training or torch.is_grad_enabled())
    return predicts and "has_int8" in vars(module)


def use_int8(model: nn.Module, but: Iterable[nn.Module] = ()) -> None:
    """Makes the larger linear layers `Int8Linear`, where the processor gains by it."""
    exact = {part for module in but for part in module.modules()}
    for module in model.modules():
        is_large = type(module) is nn.Linear and module.weight.numel() >= _WORTH_ROUNDING
        if is_large and module not in exact and has_int8():
            module.__class__ = Int8Linear
    use_steady_floats(model)
    if Int8Linear in map(type, model.modules()):
        for module in model.modules():
            vars(module)["has_int8"] = True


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
        if tensor.is_floating_point() and tensor.dim() == 2 and tensor.numel() >= _WORTH_SHRINKING:
            small[name], small[name + _SCALES] = round_rows(tensor)
    return small


def restore_weights(weights: dict[str, Tensor]) -> None:
    """Turns what `shrink_weights` gave into an ordinary state dict, in place."""
    for name in [name for name in weights if name + _SCALES in weights]:
        weights[name] = weights[name] * weights.pop(name + _SCALES)


@cache
def has_int8() -> bool:
    """The operators are torch's private ones, so a release may drop or change them."""
    if not (torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2")):
        return False
    rows = torch.arange(-32.0, 32.0).view(4, 16) / 32
    try:
        product = Int8Product(rows).added_to(torch.zeros(()), rows)
        return torch.allclose(product, rows @ rows.T, atol=0.2)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _has_vnni() -> bool:
    return any(map(torch.cpu.get_capabilities().get, ("avx512_vnni", "avx_vnni")))
