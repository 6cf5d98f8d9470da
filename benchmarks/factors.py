"""
How much a trained CRF's roles sway one another: `python -m benchmarks.factors ARCHIVE`. It labels
dev as trained, and again with each factor's product over the other roles set to 1.
"""

import argparse
from unittest.mock import patch

import torch

import fsrl_plugins
from benchmarks.common import report
from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.metrics import ExactMatchF1


def f1_of(found: list[Sentence], wanted: list[Sentence]) -> float:
    metric = ExactMatchF1()
    for one, other in zip(found, wanted, strict=True):
        metric(one.frames, other.frames)
    return 100 * metric.get_metric()["f1"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("archive")
    arguments.add_argument("--data", default="framenet_v17#dev")
    args = arguments.parse_args()
    parser = fsrl_plugins.load(args.archive)
    gold = list(read_framenet(args.data))
    as_trained = list(parser.label(gold))
    report("As trained", f1_of(as_trained, gold), "F1")
    for factor in ("full_factor", "coverage_factor"):
        with patch(f"fsrl_plugins.modules.{factor}.product_of_others", torch.ones_like):
            alone = list(parser.label(gold))
        report(f"With no other roles in the {factor}", f1_of(alone, gold), "F1")
        report("Arguments that this changes", 100 - f1_of(alone, as_trained), "%")


if __name__ == "__main__":
    main()
