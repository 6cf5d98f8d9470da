"""What makes an archive self-contained, and how one is opened."""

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


@contextmanager
def unpacked(archive: str | Path) -> Iterator[Path]:
    """The folder of an archive's files. A run folder stands for itself."""
    with ExitStack() as stack:
        try:
            folder = Path(cached_path(archive))
            if not folder.is_dir():
                folder = Path(stack.enter_context(extracted_archive(folder)))
            config = json.loads((folder / CONFIG_NAME).read_bytes())
        except (tarfile.TarError, EOFError, zlib.error, OSError, ValueError) as error:
            raise InputError(f"cannot open this model archive: {error}", str(archive)) from None
        if (setting := _setting_that_runs_code(config)) is not None:
            raise InputError(f"refused: its config would run code ({setting})", str(archive))
        yield folder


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
