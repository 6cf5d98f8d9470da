import argparse
import shutil
from pathlib import Path

from allennlp.commands import Subcommand
from allennlp.commands import train as upstream
from allennlp.common import Params

from fsrl_plugins.archive import ASSETS, start_from_parent
from fsrl_plugins.commands.common import command, option
from fsrl_plugins.errors import InputError


@Subcommand.register("train", exist_ok=True)
class Train(upstream.Train):
    """AllenNLP's `train`, with a default run folder and archives that stand alone."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser: argparse.ArgumentParser = super().add_subparser(parser)
        folder = option(subparser, "serialization_dir")
        folder.required = False
        folder.help = f"{folder.help} (default = runs/ and the config's name)"
        subparser.set_defaults(func=_train)
        return subparser


@command
def _train(args: argparse.Namespace) -> None:
    try:
        params = Params.from_file(args.param_path, args.overrides)
    except (RuntimeError, ValueError) as error:
        raise InputError(" ".join(str(error).split()), args.param_path) from None
    run = Path(args.serialization_dir or Path("runs", Path(args.param_path).stem))
    params["include_in_archive"] = sorted({ASSETS, *params.get("include_in_archive", [])})

    recover, force = args.recover, args.force
    if params.as_flat_dict().get("model.type") == "from_archive":
        start_from_parent(params, run, recover, force)
        recover, force = True, False  # The folder is ready, and with no checkpoint starts afresh.
    was_empty = not run.exists() or not any(run.iterdir())
    try:
        upstream.train_model(
            params,
            str(run),
            recover=recover,
            force=force,
            node_rank=args.node_rank,
            include_package=args.include_package,
            dry_run=args.dry_run,
            file_friendly_logging=args.file_friendly_logging,
        )
    except InputError:
        # Bad data stops a run before it has made anything. Let the corrected command just run.
        if (was_empty or force) and not any(run.glob("*.th")):
            shutil.rmtree(run)
        raise
