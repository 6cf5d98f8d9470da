"""Keeps a failed start from costing an earlier run, or from leaving anything in the way."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from allennlp.common.checks import ConfigurationError
from allennlp.common.meta import META_NAME
from allennlp.models.archival import CONFIG_NAME

from fsrl_plugins.errors import InputError


@contextmanager
def folder_for(run: Path, recover: bool, force: bool, dry_run: bool) -> Iterator[Path]:
    """
    The folder to train in. With `force`, an earlier run waits beside it until the new one ends,
    and comes back if that stops before it has saved any weights.
    """
    is_used = run.exists() and any(run.iterdir())
    if recover and not force:
        yield run
    elif not is_used:
        # After any other stop, --recover starts it again.
        with _removed_after_bad_input(run):
            yield run
    elif not force:
        choices = "pass --recover to resume it, --force to replace it, or -s for another folder"
        raise InputError(f"the run folder exists; {choices}", str(run))
    elif not ((run / CONFIG_NAME).exists() and (run / META_NAME).exists()):
        raise InputError("--force replaces only a run folder, and this is not one", str(run))
    elif dry_run:
        with TemporaryDirectory() as scratch:
            yield Path(scratch)
    else:
        with _set_aside(run.resolve()):
            yield run


@contextmanager
def _removed_after_bad_input(run: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, ConfigurationError):
        if not _has_weights(run):
            shutil.rmtree(run, ignore_errors=True)
        raise


@contextmanager
def _set_aside(run: Path) -> Iterator[None]:
    holder = Path(mkdtemp(prefix=f"{run.name}.replaced.", dir=run.parent))
    earlier = run.rename(holder / run.name)
    try:
        run.mkdir()
        yield
    except BaseException:
        if not _has_weights(run):
            shutil.rmtree(run, ignore_errors=True)
            # If something is still in the way this fails, and the earlier run stays in `holder`.
            earlier.rename(run)
        shutil.rmtree(holder)
        raise
    shutil.rmtree(holder)


def _has_weights(run: Path) -> bool:
    return any(run.glob("model_state_*")) or (run / "best.th").exists()
