"""Dropout for CPUs, where drawing torch's masks takes a sixth of a transformer's training step."""

from typing import Any, Optional

import numpy
import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_LEVELS = 2**16
_ATTENTION = "fsrl_quick_dropout"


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


def use_quick_dropout(transformer: PreTrainedModel) -> None:
    for parent in list(transformer.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p))
    if transformer.is_backend_compatible() and transformer.config._attn_implementation == "sdpa":
        transformer.set_attn_implementation(_ATTENTION)


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Optional[Tensor],
    **options: Any,
) -> tuple[Tensor, None]:
    rate = options.get("dropout", 0.0)
    # The backward pass of torch's fused attention is several times slower on a CPU than this.
    if not (module.training and query.is_cpu) or getattr(module, "is_causal", True):
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    # Shape: (batch, heads, pieces, pieces)
    scores = (query * (options.get("scaling") or query.size(-1) ** -0.5)) @ key.transpose(2, 3)
    if attention_mask is not None:
        scores += torch.where(attention_mask, 0.0, torch.finfo(scores.dtype).min / 2)
    return (dropout(scores.softmax(-1), rate) @ value).transpose(1, 2).contiguous(), None


AttentionInterface.register(_ATTENTION, _attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
