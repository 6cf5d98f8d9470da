"""Semantic role labeling for AllenNLP. Importing this package registers all of its components."""

from fsrl_plugins import logs

logs.follow_the_parent_command()

from fsrl_plugins import commands, dataset_readers, metrics, models, training  # noqa: E402
from fsrl_plugins.frame_guide import look_up  # noqa: E402
from fsrl_plugins.predictors import FrameFilter, load, to_rows  # noqa: E402

__all__ = [
    "FrameFilter",
    "commands",
    "dataset_readers",
    "load",
    "look_up",
    "metrics",
    "models",
    "to_rows",
    "training",
]
