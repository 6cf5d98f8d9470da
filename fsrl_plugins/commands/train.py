import argparse
import errno
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Optional

from allennlp.commands import Subcommand
from allennlp.commands import train as upstream
from allennlp.common import Params
from allennlp.models.archival import CONFIG_NAME

from fsrl_plugins import format_1
from fsrl_plugins.archive import setting_that_runs_code
from fsrl_plugins.assets import ASSETS
from fsrl_plugins.commands.common import command, option
from fsrl_plugins.distillation.student import follow_teacher
from fsrl_plugins.errors import InputError
from fsrl_plugins.settings import building, check_trainer, overridden
from fsrl_plugins.training.fine_tuning import refuse_parent_inside, start_from_parent
from fsrl_plugins.training.recovery import diverged
from fsrl_plugins.training.run_folder import folder_for

logger = logging.getLogger(__name__)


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
    params = _read_config(args.param_path, args.overrides)
    named = Path(args.serialization_dir or Path("runs", Path(args.param_path).stem))
    refuse_parent_inside(params, named)
    recover = args.recover and not args.force
    if recover and format_1.is_run(named):
        logger.info("%s was begun by an earlier release, so it goes on with its own config", named)
        params = _read_config(str(named / CONFIG_NAME), "")
    with (
        _explaining(named),
        folder_for(named, args.recover, args.force, args.dry_run) as run,
        building(),
    ):
        # A folder that is ready, and has no checkpoint, starts afresh.
        recover |= start_from_parent(params, run, recover)
        upstream.train_model(
            params,
            str(run),
            recover=recover,
            node_rank=args.node_rank,
            include_package=args.include_package,
            dry_run=args.dry_run,
            file_friendly_logging=args.file_friendly_logging,
        )


def _read_config(path: str, overrides: str) -> Params:
    try:
        written = Params.from_file(path).as_dict(quiet=True)
    except (RuntimeError, ValueError) as error:
        raise InputError(" ".join(str(error).split()), path) from None
    if not isinstance(written, dict):
        raise InputError("a config is an object, with a model, a dataset_reader and so on", path)
    config = overridden(written, overrides)
    check_trainer(config)
    follow_teacher(config)
    if (setting := setting_that_runs_code(config)) is not None:
        raise InputError(
            f"its archive could not be loaded, since it would run code ({setting})", path
        )
    config["include_in_archive"] = sorted({ASSETS, *config.get("include_in_archive", [])})
    return Params(config)


@contextmanager
def _explaining(run: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, RuntimeError, OSError) as error:
        if str(error) == "nan loss encountered":
            raise diverged() from None
        if _is_disk_full(error, run):
            cause = "No space left on device; free some, and pass --recover to go on"
            raise InputError(cause, str(run)) from None
        raise


def _is_disk_full(error: Optional[BaseException], run: Path) -> bool:
    """Torch reports a failed write as a wrong position in its file, or hides the cause."""
    if error is None:
        return False
    is_full = getattr(error, "errno", None) == errno.ENOSPC
    is_torchs = "inline_container" in str(error) and shutil.disk_usage(run).free < 2**20
    return is_full or is_torchs or _is_disk_full(error.__context__, run)
