import argparse
import json

from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import command
from fsrl_plugins.metrics.files import score_files


@Subcommand.register("score")
class Score(Subcommand):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        summary = "Score one annotation file against another."
        subparser: argparse.ArgumentParser = parser.add_parser(
            self.name, description=summary, help=summary
        )
        subparser.add_argument("gold", help="a FrameNet path, a CoNLL path or JSON Lines")
        subparser.add_argument("system", help="the same sentences, in any of those formats")
        subparser.add_argument("--lexicon", help="the FrameNet release that gives role weights")
        subparser.set_defaults(func=_score)
        return subparser


@command
def _score(args: argparse.Namespace) -> None:
    print(json.dumps(score_files(args.gold, args.system, args.lexicon), indent=2))
