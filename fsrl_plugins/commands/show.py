import argparse
import sys
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Optional

from allennlp.commands import Subcommand

from fsrl_plugins.annotations import Task
from fsrl_plugins.commands.common import NewCommand, add_task, refuse_to_overwrite, utf8_stdout
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.alignment import align
from fsrl_plugins.formats.files import replacing, suffix
from fsrl_plugins.formats.lexicons import load_lexicon
from fsrl_plugins.formats.passages import read_passages
from fsrl_plugins.formats.tasks import apparent_task, are_arcs
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.lexicon_sources import lexicons_of
from fsrl_plugins.propbank_roles import LABELS
from fsrl_plugins.views import cards, terminal
from fsrl_plugins.views.page import page


@Subcommand.register("show")
class Show(NewCommand):
    """Show predictions or a gold file in the terminal, or as one HTML page that corrects them."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("annotations", help="a FrameNet, PropBank or CoNLL path, or JSON Lines")
        parser.add_argument("--gold", help="the right annotations, to set beside and mark errors")
        add_task(parser)
        parser.add_argument("-o", "--output-file", help="the HTML page to write")
        parser.add_argument("--frame", help="show this frame alone")
        parser.add_argument("--role", help="show only the frames that have this role")
        parser.add_argument(
            "--lexicon",
            help="the frames and roles to choose from: a model archive, a release, or a JSON file "
            "of your own frames, which adds to the default (default = the shipped model's)",
        )

    def run(self, args: argparse.Namespace) -> None:
        refuse_to_overwrite(args.output_file, args.annotations, args.gold, args.lexicon)
        if args.gold is None:
            passages = read_passages(args.annotations, keep_wordless=True)
            task, arcs = apparent_task(passages), are_arcs(passages)
            shown = list(map(cards.plain, passages))
        else:
            ((task, pairs),) = align(args.gold, [args.annotations], args.task)
            arcs, shown = task is Task.DEPENDENCY, [cards.compared(*pair, task) for pair in pairs]
        _check_filters(args, [row for card in shown for row in card.rows])

        if args.output_file is None:
            sentences: Iterable[cards.Card] = chain.from_iterable(map(cards.by_sentence, shown))
            if args.frame or args.role:
                sentences = cards.filtered(sentences, args.frame, args.role)
            utf8_stdout().writelines(map(terminal.render, sentences))
        else:
            name, lexicons = Path(args.annotations).name, {} if arcs else _lexicons(args.lexicon)
            with replacing(args.output_file) as stream:
                stream.writelines(page(shown, name, task, arcs, lexicons, args.frame, args.role))


def _lexicons(source: Optional[str]) -> dict[Task, Lexicon]:
    if source is None:
        return lexicons_of()
    if suffix(source) != ".json":
        return lexicons_of(source)
    shipped = lexicons_of()
    own = load_lexicon(source, known=shipped[Task.FRAMES])
    # The user's own frames come first.
    return shipped | {Task.FRAMES: Lexicon(own | shipped[Task.FRAMES].extended(own))}


def _check_filters(args: argparse.Namespace, rows: list[cards.Row]) -> None:
    """A name that the file lacks is a mistake only if the lexicon lacks it too."""
    frames = {row.frame.name for row in rows if row.frame.name}
    roles = {argument.role for row in rows for argument, _ in row.arguments}
    for kind, name, used in (("frame", args.frame, frames), ("role", args.role, roles)):
        if name and name not in used:
            entries = [entry for own in _lexicons(args.lexicon).values() for entry in own.values()]
            known = {entry.name for entry in entries}
            if kind == "role":
                known = {*LABELS, *(role for entry in entries for role in entry.roles)}
            if name not in known:
                hint = _did_you_mean(name, used, 0.75) or _did_you_mean(name, known | used, 0.6)
                raise InputError(f"unknown {kind} {name!r}{hint}", args.annotations)
            print(f"{args.annotations} has no {kind} {name!r}", file=sys.stderr)


def _did_you_mean(name: str, names: Collection[str], likeness: float) -> str:
    lowered = {each.lower(): each for each in sorted(names)}
    near = get_close_matches(name.lower(), lowered, 1, likeness)
    return "".join(f"; did you mean {lowered[each]!r}?" for each in near)
