import argparse
import json

from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import NewCommand
from fsrl_plugins.metrics.files import score_files


@Subcommand.register("score")
class Score(NewCommand):
    """Score one annotation file against another."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("gold", help="a FrameNet path, a CoNLL path or JSON Lines")
        parser.add_argument("system", help="the same sentences, in any of those formats")
        parser.add_argument("--lexicon", help="the FrameNet release that gives role weights")

    def run(self, args: argparse.Namespace) -> None:
        print(json.dumps(score_files(args.gold, args.system, args.lexicon), indent=2))
