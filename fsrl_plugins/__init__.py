"""Semantic role labeling for AllenNLP. Importing this package registers all of its components."""

import logging

# Replacing a subcommand is logged, which would open the output of every command.
logging.getLogger("allennlp.common.registrable").setLevel(logging.WARNING)
logging.getLogger("allennlp.common.plugins").setLevel(logging.WARNING)

from fsrl_plugins import commands, dataset_readers, metrics, models, training  # noqa: E402
from fsrl_plugins.predictors import load  # noqa: E402

__all__ = ["commands", "dataset_readers", "load", "metrics", "models", "training"]
