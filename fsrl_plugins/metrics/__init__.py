"""Annotations to scores."""

from fsrl_plugins.metrics.dependency import DependencySrlScores
from fsrl_plugins.metrics.exact_match import ExactMatchF1
from fsrl_plugins.metrics.frame_parsing import FrameParsingScores
from fsrl_plugins.metrics.propbank import PropBankParsingScores, SpanSrlScores

__all__ = [
    "DependencySrlScores",
    "ExactMatchF1",
    "FrameParsingScores",
    "PropBankParsingScores",
    "SpanSrlScores",
]
