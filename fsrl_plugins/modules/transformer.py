"""A pretrained transformer that an archive can rebuild without the hub."""

import json
from typing import Any, Optional

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from fsrl_plugins.assets import Assets
from fsrl_plugins.errors import InputError
from fsrl_plugins.modules import bert
from fsrl_plugins.modules.attention import Attention
from fsrl_plugins.modules.int8 import autocast_unless_int8
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import fetch

_CONFIG = "transformer.json"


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
        self.model: Any
        self.model, self._config = (
            _rebuild(assets) if pretrained_file is None else _load(pretrained_file, layers, assets)
        )
        for module in self.model.modules():
            if dropout is not None and isinstance(module, nn.Dropout):
                module.p = dropout
        self.precision = precision
        self.pretrained_file = pretrained_file

    def get_output_dim(self) -> int:
        is_ours = isinstance(self.model, bert.Bert)
        return int(self._config["hidden_size"] if is_ours else self.model.config.hidden_size)

    @property
    def embeddings(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    def forward(
        self, embedded: Tensor, pieces: Packing, type_ids: Optional[Tensor] = None
    ) -> Tensor:
        """(pieces, embedding) -> (pieces, hidden), in fp32."""
        if self._config.get("type_vocab_size", 1) == 1:
            type_ids = None
        with autocast_unless_int8(self, pieces.device, self.precision):
            if isinstance(self.model, bert.Bert):
                return self.model(embedded, pieces, type_ids).float()
            types = {} if type_ids is None else {"token_type_ids": pieces.pad(type_ids)}
            inputs = {"inputs_embeds": pieces.pad(embedded), "attention_mask": pieces.mask.long()}
            return pieces.pack(self.model(**inputs, **types).last_hidden_state).float()

    def padded(self, embedded: Tensor, mask: Tensor, type_ids: Optional[Tensor] = None) -> Tensor:
        """The same for rows that are padded at their ends: (batch, pieces, ...)."""
        pieces = Packing(fetch([mask.sum(1)])[0], mask.device)
        types = None if type_ids is None else pieces.pack(type_ids)
        hidden = pieces.pad(self(pieces.pack(embedded), pieces, types))
        return nn.functional.pad(hidden, (0, 0, 0, mask.size(1) - pieces.width))

    def cut_top(self, count: int) -> nn.ModuleDict:
        """Removes the highest layers, and gives them under their numbers, for `run_top`."""
        if not count:
            return nn.ModuleDict()
        if not isinstance(self.model, bert.Bert):
            kinds = f"{', '.join(bert.KINDS)}, not {self._config['model_type']}"
            raise ConfigurationError(f"own_layers needs {kinds}")
        layers = self.model.encoder.layer
        if not 0 < count < len(layers):
            raise ConfigurationError(f"own_layers must be below the encoder's {len(layers)} layers")
        top = nn.ModuleDict({str(i): layers[i] for i in range(len(layers) - count, len(layers))})
        del layers[-count:]
        return top

    def run_top(self, top: nn.ModuleDict, hidden: Tensor, pieces: Packing) -> Tensor:
        attention = Attention(self, pieces)
        with autocast_unless_int8(self, pieces.device, self.precision):
            return bert.run_layers(top.values(), hidden, attention).float()


def pool_words(hidden: Tensor, edges: Tensor, starts: Optional[Tensor] = None) -> Tensor:
    """
    The mean of each word's first and last piece. `edges` (batch, words, 2) counts them from the
    start of each row of `hidden`, or from `starts` where a sentence takes several rows.
    """
    if starts is None:
        starts = torch.arange(len(hidden), device=hidden.device)
    flat = starts[:, None, None] * hidden.size(1) + edges.clamp(min=0)
    return nn.functional.embedding(flat, hidden.flatten(0, 1)).mean(dim=2)


def _load(name: str, layers: Optional[int], assets: Assets) -> tuple[nn.Module, dict[str, Any]]:
    from fsrl_plugins.modules import hugging_face

    pretrained, config = hugging_face.load(name, layers)
    assets.parsed(_CONFIG, lambda: json.dumps(config))
    if not bert.Bert.can_be(config):
        return pretrained, config
    model = bert.Bert(config)
    model.load_state_dict(pretrained.state_dict())
    return model, config


def _rebuild(assets: Assets) -> tuple[nn.Module, dict[str, Any]]:
    def missing() -> str:
        raise InputError("the transformer needs a pretrained_file: a hub name or a folder")

    config = assets.parsed(_CONFIG, missing)
    if bert.Bert.can_be(config):
        return bert.Bert(config), config
    from fsrl_plugins.modules import hugging_face

    return hugging_face.rebuild(config), config
