import argparse
from collections.abc import Iterable

from allennlp.commands import Subcommand

from fsrl_plugins.annotations import Task
from fsrl_plugins.commands.common import NewCommand, add_task, refuse_to_overwrite, utf8_stdout
from fsrl_plugins.formats.alignment import align
from fsrl_plugins.formats.files import replacing
from fsrl_plugins.formats.passages import read_passages
from fsrl_plugins.formats.tasks import are_arcs
from fsrl_plugins.views import cards, html, terminal


@Subcommand.register("show")
class Show(NewCommand):
    """Show predictions or a gold file, in the terminal or as one HTML page."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("annotations", help="a FrameNet, PropBank or CoNLL path, or JSON Lines")
        parser.add_argument("--gold", help="the right annotations, to set beside and mark errors")
        add_task(parser)
        parser.add_argument("-o", "--output-file", help="the HTML page to write")
        parser.add_argument("--frame", help="show this frame alone")
        parser.add_argument("--role", help="show only the frames that have this role")

    def run(self, args: argparse.Namespace) -> None:
        refuse_to_overwrite(args.output_file, args.annotations, args.gold)
        shown: Iterable[cards.Card]
        if args.gold is None:
            passages = read_passages(args.annotations)
            arcs, shown = are_arcs(passages), map(cards.plain, passages)
        else:
            ((task, pairs),) = align(args.gold, [args.annotations], args.task)
            arcs, shown = task is Task.DEPENDENCY, (cards.compared(*pair, task) for pair in pairs)
        if args.frame or args.role:
            shown = cards.filtered(shown, args.frame, args.role)
        if args.output_file is None:
            utf8_stdout().writelines(map(terminal.render, shown))
        else:
            with replacing(args.output_file) as stream:
                stream.writelines(html.page(list(shown), arcs))
