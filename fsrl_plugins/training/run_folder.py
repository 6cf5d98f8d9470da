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
        with _removed_unless_trained(run, (InputError, ConfigurationError)):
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
        with _set_aside(run.resolve()), _removed_unless_trained(run.resolve(), (BaseException,)):
            yield run


@contextmanager
def _removed_unless_trained(run: Path, faults: tuple[type[BaseException], ...]) -> Iterator[None]:
    try:
        yield
    except faults:
        if not any(run.glob("model_state_*")) and not (run / "best.th").exists():
            shutil.rmtree(run, ignore_errors=True)
        raise


@contextmanager
def _set_aside(run: Path) -> Iterator[None]:
    holder = Path(mkdtemp(prefix=f"{run.name}.replaced.", dir=run.parent))
    earlier = run.rename(holder / run.name)
    run.mkdir()
    try:
        yield
    finally:
        if not run.exists():
            earlier.rename(run)
        shutil.rmtree(holder)
