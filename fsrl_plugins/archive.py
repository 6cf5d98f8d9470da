"""Finds an archive, and opens it safely."""

import gzip
import json
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Optional

from allennlp.common.file_utils import cached_path
from allennlp.models.archival import CONFIG_NAME, extracted_archive

from fsrl_plugins.annotations import Task
from fsrl_plugins.errors import InputError

SHIPPED = Path(__file__).with_name("pretrained") / "frames-en.tar.gz"
# One archive serves each of these names, with that task as its default.
SHIPPED_NAMES = {"frames-en": Task.FRAMES, "propbank-en": Task.PROPBANK}
MAX_GIGABYTES, MAX_FILES = 32, 10_000


def shipped_task(archive: str | Path) -> Optional[Task]:
    """The task of a shipped model's name. A file of that name comes first."""
    return None if Path(archive).is_file() else SHIPPED_NAMES.get(str(archive))


def locate(archive: str | Path) -> Path:
    """A path, a URL, or the name of a model that ships."""
    if shipped_task(archive) is not None:
        return SHIPPED
    with _opening(archive):
        return Path(cached_path(archive))


@contextmanager
def unpacked(archive: str | Path) -> Iterator[Path]:
    """The folder of an archive's files. A run folder stands for itself."""
    with ExitStack() as stack:
        folder = locate(archive)
        if not folder.is_dir():
            folder = Path(stack.enter_context(extracted_archive(folder)))
        check_config(folder, archive)
        if (task := shipped_task(archive)) is not None:
            config = json.loads((folder / CONFIG_NAME).read_bytes())
            for reader in ("dataset_reader", "validation_dataset_reader"):
                config[reader]["tasks"] = [task]
            (folder / CONFIG_NAME).write_text(json.dumps(config))
        yield folder


def extract(archive: str | Path, folder: str) -> None:
    """AllenNLP's own loading calls this, and `check_config`."""

    def within_limits(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
        size = 0
        for count, member in enumerate(tar, start=1):
            size += member.size
            if size > MAX_GIGABYTES * 10**9 or count > MAX_FILES:
                raise ValueError(
                    f"it is over the limit of {MAX_GIGABYTES} GB or {MAX_FILES:,} files"
                )
            yield member

    with _opening(archive), gzip.open(archive) as stream:
        with tarfile.open(fileobj=stream, mode="r:", copybufsize=2**20) as tar:  # type: ignore[call-overload]
            tar.extractall(folder, within_limits(tar), filter="data")
        # The checksum comes after the tar's padding, and is checked only when it is reached.
        stream.read(2**24)


def check_config(folder: Path, archive: str | Path) -> None:
    """Refuses jsonnet, which reads files and the environment, and settings that run code."""
    with _opening(archive):
        config = json.loads((folder / CONFIG_NAME).read_bytes())
        setting = setting_that_runs_code(config)
    if setting is not None:
        raise InputError(f"refused: its config would run code ({setting})", str(archive))
    if isinstance(config, dict) and "model_type" in config:
        cause = "this is a Hugging Face encoder, not a model archive; FSRL_ENCODER trains on one"
        raise InputError(cause, str(archive))
    parts = ("model", "dataset_reader")
    if not isinstance(config, dict) or not all(
        isinstance(config.get(p), dict | str) for p in parts
    ):
        raise InputError(f"its {CONFIG_NAME} names no model and dataset_reader", str(archive))


@contextmanager
def _opening(archive: str | Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, EOFError, zlib.error, OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot open this model archive: {error}", str(archive)) from None


def setting_that_runs_code(config: object) -> Optional[str]:
    if isinstance(config, dict):
        if config.get("trust_remote_code"):
            return "trust_remote_code"
        # AllenNLP imports and calls whatever a dotted name points to.
        if "." in str(config.get("type", "")):
            return f"type {config['type']!r} is not a registered name"
        config = list(config.values())
    if isinstance(config, list):
        return next(filter(None, map(setting_that_runs_code, config)), None)
    return None
