"""JSON or annotations in, and the same with frames out."""

from fsrl_plugins.predictors.frame_filter import FrameFilter
from fsrl_plugins.predictors.frames import FramePredictor
from fsrl_plugins.predictors.loading import load
from fsrl_plugins.predictors.parse import Parse, to_rows

__all__ = ["FrameFilter", "FramePredictor", "Parse", "load", "to_rows"]
