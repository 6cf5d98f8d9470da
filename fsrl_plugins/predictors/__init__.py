"""JSON or annotations in, and the same with frames out."""

from fsrl_plugins.predictors.frames import FramePredictor
from fsrl_plugins.predictors.loading import load

__all__ = ["FramePredictor", "load"]
