"""
BERT and its near kin on packed tokens, so that no layer works on padding. The weights have the
names and the order that transformers gives them.
"""

from collections.abc import Callable, Iterable
from typing import Any, Optional

import torch
from torch import Tensor, nn

from fsrl_plugins.modules.attention import Attention
from fsrl_plugins.modules.dropout import Dropout
from fsrl_plugins.modules.int8 import multiply_together
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transfers import rows_at

KINDS = ("bert", "roberta", "xlm-roberta", "electra")


class BertLayer(nn.Module):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        dim, inner = config["hidden_size"], config["intermediate_size"]
        self.heads = config["num_attention_heads"]
        projections = {name: _linear(dim, dim) for name in ("query", "key", "value")}
        self.attention: Any = nn.ModuleDict(
            {"self": nn.ModuleDict(projections), "output": _Residual(dim, config)}
        )
        self.attention_dropout = Dropout(config["attention_probs_dropout_prob"])
        self.intermediate = nn.ModuleDict({"dense": _linear(dim, inner)})
        self.activation = _activation(config["hidden_act"])
        self.output = _Residual(inner, config)

    def forward(self, hidden: Tensor, attention: Attention) -> Tensor:
        projected = multiply_together(hidden, *self.attention["self"].values())
        attended = attention(projected, self.heads, self.attention_dropout.p)
        hidden = self.attention["output"](attended, hidden)
        return self.output(self.activation(self.intermediate["dense"](hidden)), hidden)


class Bert(nn.Module):
    """`config` is as transformers saves it. The weights are yet to be loaded."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        dim, padding = config["hidden_size"], config.get("pad_token_id")
        width = config.get("embedding_size", dim) if config["model_type"] == "electra" else dim
        parts = {
            "word_embeddings": _embedding(config["vocab_size"], width, padding),
            "position_embeddings": _embedding(config["max_position_embeddings"], width),
            "token_type_embeddings": _embedding(config["type_vocab_size"], width),
            "LayerNorm": nn.LayerNorm(width, config["layer_norm_eps"]),
        }
        self._first_position = 0
        if config["model_type"].endswith("roberta"):
            self._first_position = config["pad_token_id"] + 1
            parts["position_embeddings"] = parts.pop("position_embeddings")
        self.embeddings: Any = nn.ModuleDict(parts)
        self.dropout = Dropout(config["hidden_dropout_prob"])
        self.embeddings_project = nn.Identity() if width == dim else _linear(width, dim)
        layers = nn.ModuleList(BertLayer(config) for _ in range(config["num_hidden_layers"]))
        self.encoder: Any = nn.ModuleDict({"layer": layers})

    @staticmethod
    def can_be(config: dict[str, Any]) -> bool:
        return config["model_type"] in KINDS and not config.get("is_decoder")

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embeddings.word_embeddings

    def forward(self, embedded: Tensor, pieces: Packing, type_ids: Optional[Tensor]) -> Tensor:
        types, positions = (
            self.embeddings.token_type_embeddings,
            self.embeddings.position_embeddings,
        )
        hidden = embedded + (types.weight[0] if type_ids is None else types(type_ids))
        hidden = hidden + rows_at(positions.weight, self._first_position + pieces.places)
        hidden = self.embeddings_project(self.dropout(self.embeddings.LayerNorm(hidden)))
        return run_layers(self.encoder.layer, hidden, Attention(self, pieces))


def run_layers(layers: Iterable[nn.Module], hidden: Tensor, attention: Attention) -> Tensor:
    for layer in layers:
        hidden = layer(hidden, attention)
    return hidden


class _Residual(nn.Module):
    def __init__(self, input_dim: int, config: dict[str, Any]) -> None:
        super().__init__()
        self.dense = _linear(input_dim, config["hidden_size"])
        self.LayerNorm = nn.LayerNorm(config["hidden_size"], config["layer_norm_eps"])
        self.dropout = Dropout(config["hidden_dropout_prob"])

    def forward(self, inputs: Tensor, earlier: Tensor) -> Tensor:
        return self.LayerNorm(self.dropout(self.dense(inputs)) + earlier)


def _activation(name: str) -> Callable[[Tensor], Tensor]:
    if name == "gelu":
        return _gelu
    from transformers.activations import ACT2FN

    return ACT2FN[name]


def _gelu(inputs: Tensor) -> Tensor:
    """In place where it can be, as this is the largest tensor."""
    return nn.functional.gelu(inputs) if inputs.requires_grad else torch.ops.aten.gelu_(inputs)


def _linear(inputs: int, outputs: int) -> nn.Linear:
    """With no time spent on a random start."""
    layer = nn.Linear(inputs, outputs, device="meta")
    empty = {"weight": torch.empty(outputs, inputs), "bias": torch.empty(outputs)}
    layer.load_state_dict(empty, assign=True)
    return layer


def _embedding(rows: int, dim: int, padding: Optional[int] = None) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.empty(rows, dim), False, padding)
