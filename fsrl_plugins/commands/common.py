"""What the subcommands share."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, Optional, TextIO

from allennlp.commands import Subcommand
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import SigTermReceived

from fsrl_plugins.annotations import Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.requests import UNITS
from fsrl_plugins.logs import quieten
from fsrl_plugins.modules.hardware import default_device

Run = Callable[[argparse.Namespace], None]


def command(run: Run) -> Run:
    """Makes `run` quiet, and turns a fault of the input into one line and a failing status."""

    @wraps(run)
    def wrapped(args: argparse.Namespace) -> None:
        quieten()
        try:
            run(args)
        except BrokenPipeError:
            discard_stdout()
            sys.exit(1)
        except (KeyboardInterrupt, SigTermReceived):
            print("interrupted", file=sys.stderr)
            sys.exit(130)
        except (InputError, ConfigurationError, OSError) as error:
            if os.environ.get("ALLENNLP_DEBUG"):
                raise
            sys.exit(f"error: {error}")

    return wrapped


def discard_stdout() -> None:
    """Once its reader has gone, every write would fail, and so would the flush at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def option(parser: argparse.ArgumentParser, name: str) -> argparse.Action:
    """An option that AllenNLP has added, to be changed."""
    return next(action for action in parser._actions if action.dest == name)


def default_to_gpu(parser: argparse.ArgumentParser) -> None:
    device = option(parser, "cuda_device")
    device.default = default_device()
    device.help = "id of the GPU to use, or -1 for the CPU (default = a GPU where there is one)"


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        type=Task,
        choices=list(Task),
        help="which layer to set against the gold file, where both hold several",
    )


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=int,
        help="how many processes share a long input, or 0 (default = what suits the cores)",
    )


def add_text_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--unit",
        choices=UNITS,
        help="what one text of a plain file is (default = a paragraph if it is hard-wrapped, "
        "and else a line)",
    )
    parser.add_argument(
        "--column",
        help="which column of a CSV, TSV or Parquet table to parse (default = the one with text)",
    )


def add_parsing_options(parser: argparse.ArgumentParser) -> None:
    add_text_options(parser)
    parser.add_argument(
        "--tasks",
        type=lambda names: names.split(","),
        help="frames, propbank, or frames,propbank for both from one pass (default = the model's)",
    )
    parser.add_argument("--verbs-only", action="store_true", help="keep the frames of verbs alone")
    parser.add_argument(
        "--frames",
        type=lambda names: [name.strip() for name in names.split(",")],
        action="extend",
        help="keep these frames or role sets alone, as in Commerce_buy,Commerce_sell",
    )
    parser.add_argument(
        "--min-score",
        type=float,
        default=0.0,
        help="keep the frames and arguments whose score is at least this, from 0 to 1",
    )


def filter_settings(args: argparse.Namespace) -> dict[str, Any]:
    """What `add_parsing_options` has read for a `FrameFilter`, without the defaults."""
    frames = sorted(set(args.frames or ()))
    settings = {"verbs_only": args.verbs_only, "frames": frames, "min_score": args.min_score}
    return {name: value for name, value in settings.items() if value}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def refuse_to_overwrite(output: Optional[str], *inputs: Optional[str]) -> None:
    """An input may be a pair of files joined by `#`."""
    if output is None or not Path(output).is_file():
        return
    for path in filter(None, inputs):
        for file in (path, *path.split("#")):
            if Path(file).exists() and Path(file).samefile(output):
                raise InputError("the output file is also an input", output)


def utf8_stdout() -> TextIO:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return sys.stdout


class NewCommand(Subcommand):
    """A subcommand that AllenNLP lacks. Its docstring is its help."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        raise NotImplementedError

    def run(self, args: argparse.Namespace) -> None:
        raise NotImplementedError

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = parser.add_parser(self.name, description=self.__doc__, help=self.__doc__)
        self.add_arguments(subparser)
        subparser.set_defaults(func=command(self.run))
        return subparser
