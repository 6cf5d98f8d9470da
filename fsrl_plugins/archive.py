"""What makes an archive self-contained, and how one is opened."""

import gzip
import json
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Optional

from allennlp.common.file_utils import cached_path
from allennlp.models.archival import CONFIG_NAME, extracted_archive

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import staged

FORMAT_VERSION = 1
ASSETS = "assets"
SHIPPED = Path(__file__).with_name("pretrained")
MAX_GIGABYTES, MAX_FILES = 32, 10_000


class Assets:
    """
    The files that a model needs beside config, vocabulary and weights: a lexicon, a tokenizer.

    Training makes each from its source and keeps it in the run folder, and so in the archive.
    After that the source is never asked again.
    """

    def __init__(self, serialization_dir: Optional[str]) -> None:
        self._run = None if serialization_dir is None else Path(serialization_dir)
        stamp = self.get("format.json", lambda: json.dumps({"version": FORMAT_VERSION}))
        if (version := json.loads(stamp)["version"]) != FORMAT_VERSION:
            raise InputError(
                f"the model has format {version}, and this release reads format "
                f"{FORMAT_VERSION}; upgrade fsrl_plugins"
            )

    def get(self, name: str, make: Callable[[], str]) -> str:
        path = self.file(name, lambda path: path.write_text(make(), encoding="utf-8"))
        return make() if path is None else path.read_text(encoding="utf-8")

    def file(self, name: str, write: Callable[[Path], object]) -> Optional[Path]:
        """`None` outside a run, where there is nowhere to keep it."""
        if self._run is None:
            return None
        path = self._run / ASSETS / name
        if not path.exists():
            if (self._run / "weights.th").exists():
                raise InputError(f"the archive is damaged: it lacks {ASSETS}/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with staged(path) as partial:
                write(partial)
        return path


def locate(archive: str | Path) -> Path:
    """A path, a URL, or the name of a model that ships. A file of that name comes first."""
    shipped = {path.name.removesuffix(".tar.gz"): path for path in SHIPPED.glob("*.tar.gz")}
    if str(archive) in shipped and not Path(archive).is_file():
        return shipped[str(archive)]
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
        setting = _setting_that_runs_code(json.loads((folder / CONFIG_NAME).read_bytes()))
    if setting is not None:
        raise InputError(f"refused: its config would run code ({setting})", str(archive))


@contextmanager
def _opening(archive: str | Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, EOFError, zlib.error, OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot open this model archive: {error}", str(archive)) from None


def _setting_that_runs_code(config: object) -> Optional[str]:
    if isinstance(config, dict):
        if config.get("trust_remote_code"):
            return "trust_remote_code"
        # AllenNLP imports and calls whatever a dotted name points to.
        if "." in str(config.get("type", "")):
            return f"type {config['type']!r} is not a registered name"
        config = list(config.values())
    if isinstance(config, list):
        return next(filter(None, map(_setting_that_runs_code, config)), None)
    return None
