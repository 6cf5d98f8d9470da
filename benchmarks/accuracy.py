"""What the benchmarks that score a trained frame model share."""

import argparse
from collections.abc import Iterable

import fsrl_plugins
from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.metrics import ExactMatchF1
from fsrl_plugins.predictors import FramePredictor


def parser_and_gold(description: str) -> tuple[FramePredictor, list[Sentence]]:
    """Those that the command line names."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("archive")
    arguments.add_argument("--data", default="framenet_v17#dev")
    args = arguments.parse_args()
    return fsrl_plugins.load(args.archive), list(read_framenet(args.data))


def f1_of(found: Iterable[Iterable[Sentence]], wanted: list[Sentence]) -> float:
    """Each wanted sentence may have been found as several."""
    metric = ExactMatchF1()
    for parts, sentence in zip(found, wanted, strict=True):
        metric([frame for part in parts for frame in part.frames], sentence.frames)
    return 100 * metric.get_metric()["f1"]
