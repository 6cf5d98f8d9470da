"""Each model wires modules to a loss and a metric, and gives `frames` for each instance."""

from fsrl_plugins.models.arbitrary_order_crf import ArbitraryOrderCrf
from fsrl_plugins.models.one_pass_parser import OnePassParser
from fsrl_plugins.models.transition_parser import TransitionParser
from fsrl_plugins.modules.crf.cross_encoder import CrossEncoder
from fsrl_plugins.modules.transition_parser.character_cnn import CharacterCnn
from fsrl_plugins.modules.transition_parser.contextual_embedder import ContextualEmbedder
from fsrl_plugins.modules.transition_parser.elmo_embedder import ArchivedElmo

__all__ = [
    "ArbitraryOrderCrf",
    "ArchivedElmo",
    "CharacterCnn",
    "ContextualEmbedder",
    "CrossEncoder",
    "OnePassParser",
    "TransitionParser",
]
