"""A transformer's attention on a CPU: quick to train, and the same in any batch."""

from typing import Any, Optional

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from fsrl_plugins.modules.dropout import dropout
from fsrl_plugins.modules.hardware import in_whole_vectors

_ATTENTION = "fsrl"


def use_our_attention(transformer: PreTrainedModel) -> None:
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
    if not query.is_cpu or getattr(module, "is_causal", True):
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    if not module.training:
        return _in_whole_vectors(query, key, value, attention_mask, options.get("scaling")), None
    # The backward pass of torch's fused attention is several times slower on a CPU than this.
    rate = options.get("dropout", 0.0)
    # Shape: (batch, heads, pieces, pieces)
    scores = (query * (options.get("scaling") or query.size(-1) ** -0.5)) @ key.transpose(2, 3)
    if attention_mask is not None:
        scores += torch.where(attention_mask, 0.0, torch.finfo(scores.dtype).min / 2)
    return (dropout(scores.softmax(-1), rate) @ value).transpose(1, 2).contiguous(), None


def _in_whole_vectors(
    query: Tensor, key: Tensor, value: Tensor, mask: Optional[Tensor], scale: Optional[float]
) -> Tensor:
    pieces = query.size(2)
    extra = in_whole_vectors(pieces) - pieces
    if mask is None:
        mask = query.new_ones(1, 1, 1, pieces, dtype=torch.bool)
    if extra:
        query, key, value = (
            nn.functional.pad(part.transpose(1, 2), (0, 0, 0, 0, 0, extra)).transpose(1, 2)
            for part in (query, key, value)
        )
        mask = nn.functional.pad(mask, (0, extra, 0, extra if mask.size(2) > 1 else 0))
    attended = nn.functional.scaled_dot_product_attention(query, key, value, mask, scale=scale)
    return attended.transpose(1, 2)[:, :pieces].contiguous()


AttentionInterface.register(_ATTENTION, _attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
