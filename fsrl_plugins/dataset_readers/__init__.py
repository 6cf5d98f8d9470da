"""Annotations to Instances."""

from fsrl_plugins.dataset_readers.conll import ConllSrlReader
from fsrl_plugins.dataset_readers.contextual_indexer import ContextualIndexer
from fsrl_plugins.dataset_readers.framenet import FrameNetReader
from fsrl_plugins.dataset_readers.length_sampler import LengthSampler
from fsrl_plugins.dataset_readers.one_pass import OnePassReader
from fsrl_plugins.dataset_readers.pair_indexer import PairIndexer
from fsrl_plugins.dataset_readers.streaming_loader import StreamingLoader

__all__ = [
    "ConllSrlReader",
    "ContextualIndexer",
    "FrameNetReader",
    "LengthSampler",
    "OnePassReader",
    "PairIndexer",
    "StreamingLoader",
]
