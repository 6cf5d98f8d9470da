import argparse
import json
from dataclasses import astuple
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import numpy
from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import NewCommand, add_task, positive
from fsrl_plugins.errors import InputError
from fsrl_plugins.metrics.outputs import Output, read_outputs
from fsrl_plugins.metrics.significance import almost_stochastic_dominance, f1_of, paired_test

_CONFIDENCE = 0.95


@Subcommand.register("compare")
class Compare(NewCommand):
    """Test whether two systems differ: two outputs, or two folders of seeded outputs."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("gold", help="a FrameNet, PropBank or CoNLL path, or JSON Lines")
        parser.add_argument("a", help="one system's output, or a folder with one for each seed")
        parser.add_argument("b", help="the same for the other system")
        parser.add_argument("--metric", default="f1", help="which F1 to compare, or frame_accuracy")
        parser.add_argument("--lexicon", help="the release or file that gives role weights")
        add_task(parser)
        parser.add_argument("--samples", type=positive, default=9999, help="how many to draw")
        parser.add_argument("--seed", type=int, default=0, help="for the draws")

    def run(self, args: argparse.Namespace) -> None:
        are_runs = Path(args.a).is_dir()
        if are_runs != Path(args.b).is_dir():
            raise InputError("give two outputs or two folders, not one of each")
        a, b = (_runs_in(path) if are_runs else [path] for path in (args.a, args.b))
        outputs = read_outputs(args.gold, a + b, args.lexicon, args.task)
        counts = [_counts(output, args.metric) for output in outputs]
        scores = [float(f1_of(each.sum(0))) for each in counts]
        draws = args.samples, _CONFIDENCE, abs(args.seed)
        result: dict[str, Any] = {"metric": args.metric, "confidence": _CONFIDENCE}
        if are_runs:
            first, second = scores[: len(a)], scores[len(a) :]
            result |= {
                "test": "almost_stochastic_dominance",
                "a": _summary(a, first),
                "b": _summary(b, second),
                "difference": mean(first) - mean(second),
                "epsilon_a_over_b": almost_stochastic_dominance(first, second, *draws),
                "epsilon_b_over_a": almost_stochastic_dominance(second, first, *draws),
            }
        elif len(counts[0]) < 2:
            raise InputError("a test needs at least two annotated sentences", args.gold)
        else:
            result |= {
                "test": "approximate_randomisation",
                "a": scores[0],
                "b": scores[1],
                "difference": scores[0] - scores[1],
                **paired_test(counts[0], counts[1], *draws),
            }
        print(json.dumps(result, indent=2))


def _runs_in(folder: str) -> list[str]:
    files = sorted(str(path) for path in Path(folder).glob("[!.]*") if path.is_file())
    if len(files) < 2:
        raise InputError("a folder needs the outputs of at least two runs", folder)
    return files


def _counts(output: Output, metric: str) -> numpy.ndarray:
    totals = [output.totals([pair]) for pair in output.pairs]
    if metric not in totals[0]:
        raise InputError(f"these files have {', '.join(totals[0])}, not {metric}", "--metric")
    return numpy.array([astuple(each[metric]) for each in totals], dtype=float)


def _summary(files: list[str], scores: list[float]) -> dict[str, Any]:
    runs = {Path(file).name: score for file, score in zip(files, scores, strict=True)}
    return {"mean": mean(scores), "standard_deviation": stdev(scores), "runs": runs}
