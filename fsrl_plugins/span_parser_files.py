"""Keeps the files of the span parser that a transition parser reads, apart from its own."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Optional

from allennlp.models.archival import CONFIG_NAME

from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import unpacked
from fsrl_plugins.assets import ASSETS, LEXICONS, Assets
from fsrl_plugins.errors import InputError

_FOLDER = "span_parser"
_FOR_FRAMES = shutil.ignore_patterns("lexicon*.json", "frames_*")


@contextmanager
def span_parser_files(
    archive: Optional[str], serialization_dir: Optional[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The folder of its assets, and its config. Once a run has them, `archive` is not opened."""

    def copy(folder: Path) -> None:
        with _opened(archive) as source:
            shutil.copytree(source / ASSETS, folder / ASSETS, ignore=_FOR_FRAMES)
            shutil.copyfile(source / CONFIG_NAME, folder / CONFIG_NAME)

    if (kept := Assets(serialization_dir).file(_FOLDER, copy)) is not None:
        yield str(kept), _config(kept)
        return
    with _opened(archive) as source:
        yield str(source), _config(source)


@contextmanager
def _opened(archive: Optional[str]) -> Iterator[Path]:
    if archive is None:
        raise InputError("the span parser needs a pretrained_file: propbank-en, or an archive")
    with unpacked(archive) as folder:
        if not (folder / ASSETS / LEXICONS[Task.PROPBANK]).exists():
            raise InputError("a span parser is a one-pass parser with a PropBank head", archive)
        yield folder


def _config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / CONFIG_NAME).read_bytes())
    return config
