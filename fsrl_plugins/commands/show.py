import argparse
import re

from allennlp.commands import Subcommand

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.commands.common import NewCommand, utf8_stdout
from fsrl_plugins.formats.passages import read_passages


@Subcommand.register("show")
class Show(NewCommand):
    """Print predictions or a gold file for reading."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("annotations", help="a FrameNet path, a CoNLL path or JSON Lines")

    def run(self, args: argparse.Namespace) -> None:
        output = utf8_stdout()
        for passage in read_passages(args.annotations):
            lines = [passage.text]
            for frame in passage.frames or ():
                lines += _frame_lines(passage, frame)
            print(*map(_printable, lines), "", sep="\n", file=output)


def _frame_lines(passage: Sentence, frame: Frame) -> list[str]:
    target = " ... ".join(passage.text[start:end] for start, end in frame.target)
    arguments = frame.arguments or ()
    width = max((len(each.role) for each in arguments), default=0)
    return [f"  {frame.name or '?'}: {target}"] + [
        f"    {each.role:<{width}}  {passage.text[each.span.start : each.span.end]}"
        for each in arguments
    ]


def _printable(line: str) -> str:
    """The user's text must not reach the terminal as control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)
