import argparse
import shutil
from pathlib import Path

from allennlp.commands import Subcommand
from allennlp.commands import train as upstream
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from fsrl_plugins.assets import ASSETS
from fsrl_plugins.commands.common import command, option
from fsrl_plugins.errors import InputError
from fsrl_plugins.training.fine_tuning import start_from_parent
from fsrl_plugins.training.recovery import diverged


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
    is_new = not run.exists() or not any(run.iterdir())
    if start_from_parent(params, run, recover, force):
        recover, force = True, False  # The folder is ready, and with no checkpoint starts afresh.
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
    except (InputError, ConfigurationError):
        # Bad input stops a run before it has made anything. Let the corrected command just run.
        if is_new and not any(run.glob("model_state_*")) and not (run / "best.th").exists():
            shutil.rmtree(run, ignore_errors=True)
        raise
    except ValueError as error:
        if str(error) == "nan loss encountered":
            raise diverged() from None
        raise
