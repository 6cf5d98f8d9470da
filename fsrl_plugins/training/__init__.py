"""Components for AllenNLP's trainer and evaluator."""

from fsrl_plugins.training.checkpointer import AtomicCheckpointer
from fsrl_plugins.training.epoch_summary import EpochSummary
from fsrl_plugins.training.evaluator import FrameEvaluator
from fsrl_plugins.training.memory import ReleaseMemory
from fsrl_plugins.training.recovery import ExactRecovery
from fsrl_plugins.training.scale_to_data import ScaleToData
from fsrl_plugins.training.warm_up import WarmUpThenDecay

__all__ = [
    "AtomicCheckpointer",
    "EpochSummary",
    "ExactRecovery",
    "FrameEvaluator",
    "ReleaseMemory",
    "ScaleToData",
    "WarmUpThenDecay",
]
