"""Encoders as transformers builds them. It takes seconds to load, so import this only to use it."""

from typing import Any, Optional

import torch
from torch import Tensor, nn
from transformers import (
    AttentionInterface,
    AttentionMaskInterface,
    AutoConfig,
    AutoModel,
    PreTrainedModel,
)
from transformers.initialization import no_init_weights
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from fsrl_plugins.modules.attention import attend
from fsrl_plugins.modules.dropout import use_quick_dropout
from fsrl_plugins.text.wordpieces import from_pretrained

_ATTENTION = "fsrl"
# The floats in a CPU's widest vector.
_VECTOR = 16


def load(name: str, layers: Optional[int]) -> tuple[PreTrainedModel, dict[str, Any]]:
    """The pretrained model, and what `rebuild` needs."""
    architecture = from_pretrained(AutoConfig, name)
    if layers is not None:
        architecture.num_hidden_layers = min(layers, architecture.num_hidden_layers)
        if kinds := getattr(architecture, "layer_types", None):
            architecture.layer_types = kinds[:layers]
    # Without the dtype, a half-precision checkpoint would be trained in half precision.
    model = from_pretrained(AutoModel, name, config=architecture, dtype=torch.float32)
    config = {key: value for key, value in model.config.to_dict().items() if key[0] != "_"}
    return _adapted(model), config


def rebuild(config: dict[str, Any]) -> PreTrainedModel:
    options = {"dtype": torch.float32, "trust_remote_code": False, "attn_implementation": None}
    with no_init_weights():
        return _adapted(AutoModel.from_config(AutoConfig.for_model(**config), **options))


def _adapted(model: PreTrainedModel) -> PreTrainedModel:
    if hasattr(model, "pooler"):
        # It gets no gradient, which distributed training refuses.
        model.pooler = None  # type: ignore[assignment]
    use_quick_dropout(model)
    if model.is_backend_compatible() and model.config._attn_implementation == "sdpa":
        model.set_attn_implementation(_ATTENTION)
    return model


def _attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Optional[Tensor],
    **options: Any,
) -> tuple[Tensor, None]:
    if getattr(module, "is_causal", True):
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    pieces, rate = query.size(2), options.get("dropout", 0.0) if module.training else None
    if query.is_cpu and not module.training:
        query, key, value, mask = _in_whole_vectors(query, key, value, mask)
    attended = attend(query, key, value, mask, rate, options.get("scaling"))
    return attended.transpose(1, 2)[:, :pieces].contiguous(), None


def _in_whole_vectors(
    query: Tensor, key: Tensor, value: Tensor, mask: Optional[Tensor]
) -> tuple[Tensor, ...]:
    """
    A CPU sums the ragged end of a row in another order than the rest. With no ragged end, a
    sentence gets the same bits however much padding its batch has.
    """
    pieces = query.size(2)
    extra = -pieces % _VECTOR
    if mask is None:
        mask = query.new_ones(1, 1, 1, pieces, dtype=torch.bool)
    parts = (
        nn.functional.pad(part.transpose(1, 2), (0, 0, 0, 0, 0, extra)).transpose(1, 2)
        for part in (query, key, value)
    )
    return *parts, nn.functional.pad(mask, (0, extra, 0, extra if mask.size(2) > 1 else 0))


AttentionInterface.register(_ATTENTION, _attention)
AttentionMaskInterface.register(_ATTENTION, sdpa_mask)
