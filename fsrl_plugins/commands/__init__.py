"""Subcommands of `allennlp`. Those that it already has are registered over its own."""

from fsrl_plugins.commands.compare import Compare
from fsrl_plugins.commands.evaluate import Evaluate
from fsrl_plugins.commands.examples import Examples
from fsrl_plugins.commands.frames import Frames
from fsrl_plugins.commands.label import Label
from fsrl_plugins.commands.predict import Predict
from fsrl_plugins.commands.predict_bulk import PredictBulk
from fsrl_plugins.commands.score import Score
from fsrl_plugins.commands.serve import Serve
from fsrl_plugins.commands.show import Show
from fsrl_plugins.commands.shrink import Shrink
from fsrl_plugins.commands.train import Train

__all__ = [
    "Compare",
    "Evaluate",
    "Examples",
    "Frames",
    "Label",
    "Predict",
    "PredictBulk",
    "Score",
    "Serve",
    "Show",
    "Shrink",
    "Train",
]
