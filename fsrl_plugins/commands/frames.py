import argparse
import shutil
import textwrap
from collections.abc import Iterator

from allennlp.commands import Subcommand
from more_itertools import map_reduce
from termcolor import colored

from fsrl_plugins.annotations import Task
from fsrl_plugins.commands.common import NewCommand, utf8_stdout
from fsrl_plugins.formats.jsonl import dump_line
from fsrl_plugins.formats.records import Record
from fsrl_plugins.frame_guide import look_up

_WIDEST = 100


@Subcommand.register("frames")
class Frames(NewCommand):
    """Look up a word, a frame or a role set: its roles, their core types, and its words."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("query", nargs="+", help="such as sold, give up, Giving or sell.01")
        parser.add_argument(
            "--lexicon",
            default="frames-en",
            help="a model, a FrameNet release, PropBank's frame files or a lexicon file",
        )
        parser.add_argument(
            "--definitions",
            help="a release with those that the lexicon lacks (default = NLTK's FrameNet, if here)",
        )
        parser.add_argument(
            "--task", choices=[Task.FRAMES.value, Task.PROPBANK.value], help="search this alone"
        )
        parser.add_argument("--output-format", choices=["text", "jsonl"], default="text")

    def run(self, args: argparse.Namespace) -> None:
        found = look_up(" ".join(args.query), args.lexicon, args.definitions, args.task)
        if args.output_format == "jsonl":
            utf8_stdout().writelines(map(dump_line, found))
        else:
            shown = ("\n".join(_lines(each, in_full=len(found) == 1)) for each in found)
            print(*shown, sep="\n\n", file=utf8_stdout())


def _lines(found: Record, in_full: bool) -> Iterator[str]:
    """Among several frames, only the core roles are defined."""
    matched = f" ({', '.join(found['matched'])})" if found["matched"] else ""
    yield colored(_wrapped(found["frame"] + matched, 0), "cyan", attrs=["bold"])
    if found["definition"]:
        yield _wrapped(found["definition"], 2, hanging=0)
    by_type = map_reduce(found["roles"], lambda role: role["core_type"])
    for core_type in sorted(by_type, key=lambda name: (name == "Extra-Thematic", name)):
        roles = by_type[core_type]
        if (in_full or core_type.startswith("Core")) and any(each["definition"] for each in roles):
            yield _wrapped(f"{core_type}:", 2)
            for each in roles:
                yield _wrapped(": ".join(filter(None, (each["role"], each["definition"]))), 4)
        else:
            yield _wrapped(f"{core_type}: {', '.join(each['role'] for each in roles)}", 2)
    if found["lexical_units"]:
        yield _wrapped(f"Lexical units: {', '.join(found['lexical_units'])}", 2)


def _wrapped(text: str, indent: int, hanging: int = 2) -> str:
    """A lexicon is anyone's file, so none of it reaches the terminal as a control code."""
    return textwrap.fill(
        "".join(each if each.isprintable() else " " for each in text),
        min(shutil.get_terminal_size().columns, _WIDEST),
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + hanging),
        break_on_hyphens=False,
    )
