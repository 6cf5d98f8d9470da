"""A pretrained transformer that an archive can rebuild without the hub."""

import json
from typing import Any, Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.initialization import no_init_weights
from transformers.masking_utils import create_bidirectional_mask

from fsrl_plugins.assets import Assets
from fsrl_plugins.errors import InputError
from fsrl_plugins.modules.attention import use_our_attention
from fsrl_plugins.modules.dropout import use_quick_dropout
from fsrl_plugins.modules.hardware import autocast
from fsrl_plugins.modules.int8 import Int8Linear, predicts_on_cpu
from fsrl_plugins.text.wordpieces import from_pretrained

_CONFIG = "transformer.json"
# Their layers are a plain stack, with nothing after it.
_CAN_BE_CUT = ("bert", "roberta", "xlm-roberta", "electra")


class Transformer(nn.Module, FromParams):
    """
    # Parameters

    pretrained_file : `str`, optional
        A hub name or a folder. AllenNLP drops keys of this name when it loads an archive, and
        the architecture then comes from the archive's assets.
    precision : `str`, optional (default = `"auto"`)
        `"bf16"`, `"fp32"`, or `"auto"` for bf16 where the hardware has it. Weights stay in fp32.
    layers : `int`, optional
        Keep only so many of the lowest layers.
    dropout : `float`, optional
        Replaces the rate that it was pretrained with.
    """

    def __init__(
        self,
        pretrained_file: Optional[str] = None,
        precision: str = "auto",
        layers: Optional[int] = None,
        dropout: Optional[float] = None,
        serialization_dir: Optional[str] = None,
    ) -> None:
        super().__init__()
        assets = Assets(serialization_dir)
        self.model: Any = (
            _rebuild(assets) if pretrained_file is None else _load(pretrained_file, layers, assets)
        )
        if hasattr(self.model, "pooler"):
            # It gets no gradient, which distributed training refuses.
            self.model.pooler = None  # type: ignore[assignment]
        use_quick_dropout(self.model)
        use_our_attention(self.model)
        for module in self.model.modules():
            if dropout is not None and isinstance(module, nn.Dropout):
                module.p = dropout
        self.precision = precision
        self.pretrained_file = pretrained_file

    def get_output_dim(self) -> int:
        return int(self.model.config.hidden_size)

    @property
    def embeddings(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    def forward(self, embedded: Tensor, mask: Tensor, type_ids: Optional[Tensor] = None) -> Tensor:
        """(batch, pieces, embedding) -> (batch, pieces, hidden), in fp32."""
        has_types = getattr(self.model.config, "type_vocab_size", 1) > 1
        types = {"token_type_ids": type_ids} if has_types else {}
        with self._autocast(embedded):
            output = self.model(inputs_embeds=embedded, attention_mask=mask.long(), **types)
        return output.last_hidden_state.float()

    def cut_top(self, count: int) -> nn.ModuleDict:
        """Removes the highest layers, and gives them under their numbers, for `run_top`."""
        if not count:
            return nn.ModuleDict()
        if (kind := self.model.config.model_type) not in _CAN_BE_CUT:
            raise ConfigurationError(f"own_layers needs {', '.join(_CAN_BE_CUT)}, not {kind}")
        layers = self.model.encoder.layer
        if not 0 < count < len(layers):
            raise ConfigurationError(f"own_layers must be below the encoder's {len(layers)} layers")
        top = nn.ModuleDict({str(i): layers[i] for i in range(len(layers) - count, len(layers))})
        del layers[-count:]
        return top

    def run_top(self, top: nn.ModuleDict, hidden: Tensor, mask: Tensor) -> Tensor:
        barred = create_bidirectional_mask(
            config=self.model.config, inputs_embeds=hidden, attention_mask=mask
        )
        with self._autocast(hidden):
            for layer in top.values():
                hidden = layer(hidden, barred)
        return hidden.float()

    def _autocast(self, inputs: Tensor) -> torch.autocast:
        # At these sizes int8 beats bf16, and casts between the two would undo the gain.
        in_int8 = predicts_on_cpu(self, inputs) and Int8Linear in map(type, self.modules())
        return autocast(inputs.device, "fp32" if in_int8 else self.precision)


def pool_words(hidden: Tensor, edges: Tensor, starts: Optional[Tensor] = None) -> Tensor:
    """
    The mean of each word's first and last piece. `edges` (batch, words, 2) counts them from the
    start of each row of `hidden`, or from `starts` where a sentence takes several rows.
    """
    if starts is None:
        starts = torch.arange(len(hidden), device=hidden.device)
    flat = starts[:, None, None] * hidden.size(1) + edges.clamp(min=0)
    return nn.functional.embedding(flat, hidden.flatten(0, 1)).mean(dim=2)


def _load(name: str, layers: Optional[int], assets: Assets) -> PreTrainedModel:
    architecture = from_pretrained(AutoConfig, name)
    if layers is not None:
        architecture.num_hidden_layers = min(layers, architecture.num_hidden_layers)
        if kinds := getattr(architecture, "layer_types", None):
            architecture.layer_types = kinds[:layers]
    # Without the dtype, a half-precision checkpoint would be trained in half precision.
    model = from_pretrained(AutoModel, name, config=architecture, dtype=torch.float32)
    config = {key: value for key, value in model.config.to_dict().items() if key[0] != "_"}
    assets.parsed(_CONFIG, lambda: json.dumps(config))
    return model


def _rebuild(assets: Assets) -> PreTrainedModel:
    def missing() -> str:
        raise InputError("the transformer needs a pretrained_file: a hub name or a folder")

    config = AutoConfig.for_model(**assets.parsed(_CONFIG, missing))
    with no_init_weights():
        return AutoModel.from_config(
            config, dtype=torch.float32, trust_remote_code=False, attn_implementation=None
        )
