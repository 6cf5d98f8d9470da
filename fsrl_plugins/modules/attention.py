"""Attention within rows of packed tokens: quick on each device, and the same in any batch."""

import math
import threading
from typing import Optional

import numpy
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from fsrl_plugins.modules.dropout import dropout
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import send

# Rows are padded to a multiple of this, which also suits a GPU's kernels.
_STEP = 16
_BARRED = -1e30
# cuDNN's attention plans anew for each shape, and batches by length keep bringing new ones.
_GPU_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# The choice of kernels is the whole process's, so it is made and undone by one thread at a time.
_choosing = threading.Lock()


class Attention:
    """
    Attends for `module` within each row of the `parts`, whose tokens come one part after another.

    A CPU's sums depend on the padding in their last bit, which rounding to int8 blows up into
    another label. So when it predicts, a row's padding depends on that row alone, and the rows of
    each width are run together.
    """

    def __init__(self, module: nn.Module, *parts: Packing) -> None:
        self._device, self._training = parts[0].device, module.training
        lengths = numpy.sum([part.lengths for part in parts], axis=0)
        widths = -(-lengths // _STEP) * _STEP
        if self._training or self._device.type != "cpu":
            widths[:] = lengths.max() if self._device.type == "cpu" else widths.max()
        self._shapes, starts, size = [], numpy.empty_like(widths), 0
        for width in sorted(set(widths.tolist())):
            (rows,) = (widths == width).nonzero()
            starts[rows] = size + width * numpy.arange(len(rows))
            self._shapes.append((len(rows), width))
            size += math.prod(self._shapes[-1])
        own_slots = []
        for part in parts:
            own_slots.append(starts[part.rows] + part.places)
            starts = starts + part.lengths
        slots = numpy.concatenate(own_slots)
        tokens, barred = numpy.zeros(size, numpy.int64), numpy.full(size, _BARRED, numpy.float32)
        tokens[slots], barred[slots] = numpy.arange(len(slots)), 0
        self._slots, self._tokens = send(slots, self._device), send(tokens, self._device)
        self._sizes = list(map(math.prod, self._shapes))
        groups = zip(send(barred, self._device).split(self._sizes), self._shapes, strict=True)
        self._barred = [own.view(rows, 1, 1, width) for own, (rows, width) in groups]

    def __call__(self, projected: Tensor, heads: int, rate: float = 0.0) -> Tensor:
        """(tokens, 3 * dim) of queries, keys and values -> (tokens, dim)"""
        dim, outputs = projected.shape[1] // 3, []
        groups = projected.index_select(0, self._tokens).split_with_sizes(self._sizes)
        for group, shape, barred in zip(groups, self._shapes, self._barred, strict=True):
            queries, keys, values = group.view(*shape, 3, heads, -1).permute(2, 0, 3, 1, 4).unbind()
            attended = attend(queries, keys, values, barred, rate if self._training else None)
            outputs.append(attended.transpose(1, 2).reshape(-1, dim))
        joined = torch.cat(outputs) if outputs[1:] else outputs[0]
        return joined.index_select(0, self._slots).to(projected.dtype)


def attend(
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    mask: Optional[Tensor],
    training_rate: Optional[float],
    scale: Optional[float] = None,
) -> Tensor:
    """All are (rows, heads, tokens, size). `training_rate` is of dropout, or `None` to predict."""
    if mask is not None and mask.is_floating_point():
        mask = mask.to(queries.dtype)
    fused = nn.functional.scaled_dot_product_attention
    if not queries.is_cpu:
        with _choosing, sdpa_kernel(_GPU_KERNELS):
            return fused(queries, keys, values, mask, training_rate or 0.0, scale=scale)
    if training_rate is None:
        return fused(queries, keys, values, mask, scale=scale)
    # The backward pass of torch's fused attention is several times slower on a CPU than this.
    scores = (queries * (scale or queries.size(-1) ** -0.5)) @ keys.mT
    if mask is not None:
        scores += mask if mask.is_floating_point() else torch.where(mask, 0.0, _BARRED)
    return dropout(scores.softmax(-1), training_rate) @ values
