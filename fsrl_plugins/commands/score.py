import argparse
import json

from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import NewCommand, add_task
from fsrl_plugins.metrics.breakdown import break_down
from fsrl_plugins.metrics.outputs import read_outputs


@Subcommand.register("score")
class Score(NewCommand):
    """Score one annotation file against another."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("gold", help="a FrameNet, PropBank or CoNLL path, or JSON Lines")
        parser.add_argument("system", help="the same sentences, in any of those formats")
        parser.add_argument("--lexicon", help="the release or file that gives role weights")
        add_task(parser)
        parser.add_argument(
            "--breakdown",
            action="store_true",
            help="add errors by kind and cause, the commonest confusions, and scores by role, "
            "frame, core type, length and distance",
        )

    def run(self, args: argparse.Namespace) -> None:
        (output,) = read_outputs(args.gold, [args.system], args.lexicon, args.task)
        details = break_down(output) if args.breakdown else {}
        print(json.dumps(output.scores() | details, indent=2))
