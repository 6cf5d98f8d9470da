"""What makes an archive self-contained."""

import json
from collections.abc import Callable, Container
from functools import lru_cache
from pathlib import Path
from typing import Any, Optional

from fsrl_plugins.annotations import Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import staged
from fsrl_plugins.formats.lexicons import load_lexicon
from fsrl_plugins.formats.propbank import read_role_sets
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.propbank_roles import LABELS

FORMAT_VERSION = 2
ASSETS = "assets"
STAMP = "format.json"
LEXICONS = {Task.FRAMES: "lexicon.json", Task.PROPBANK: "role_sets.json"}
# The name of each row that a head has learnt for its lexicon.
ROWS = {Task.FRAMES: "lexicon_rows.json", Task.PROPBANK: "role_set_rows.json"}

# A model and its two readers share each one.
_parsed = lru_cache(maxsize=len(LEXICONS))(Lexicon.from_json)


class Assets:
    """
    The files that a model needs beside config, vocabulary and weights: a lexicon, a tokenizer.

    Training makes each from its source and keeps it in the run folder, and so in the archive.
    After that the source is never asked again.
    """

    def __init__(self, serialization_dir: Optional[str]) -> None:
        self._run = None if serialization_dir is None else Path(serialization_dir)
        self.version: int = self.parsed(STAMP, stamp, lambda text: json.loads(text)["version"])
        if self.version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"the model has format {self.version}, and this release reads formats up to "
                f"{FORMAT_VERSION}; upgrade fsrl_plugins"
            )

    def has(self, name: str) -> bool:
        return self._run is not None and self.path(name).exists()

    def path(self, name: str) -> Path:
        assert self._run is not None
        return self._run / ASSETS / name

    def parsed(
        self, name: str, make: Callable[[], str], parse: Callable[[str], Any] = json.loads
    ) -> Any:
        path = self.file(name, lambda path: path.write_text(make(), encoding="utf-8"))
        if path is None:
            return parse(make())
        try:
            return parse(path.read_text(encoding="utf-8"))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"the archive is damaged: {ASSETS}/{name}: {error}") from None

    def file(self, name: str, write: Callable[[Path], object]) -> Optional[Path]:
        """`None` outside a run, where there is nowhere to keep it."""
        if self._run is None:
            return None
        path = self.path(name)
        if not path.exists():
            if (self._run / "weights.th").exists():
                raise InputError(f"the archive is damaged: it lacks {ASSETS}/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with staged(path) as partial:
                write(partial)
        return path

    def lexicon(self, task: Task, source: Optional[str]) -> Lexicon:
        """The run's own copy, which is made from `source` once."""

        def make() -> str:
            if source is None:
                raise InputError(f"the config names no lexicon for the task {task}")
            return lexicon_from(task, source).to_json()

        lexicon: Lexicon = self.parsed(LEXICONS[task], make, _parsed)
        return lexicon

    def propbank_labels(self) -> list[str]:
        labels: list[str] = self.parsed("propbank_labels.json", lambda: json.dumps(LABELS))
        return labels


def lexicon_from(task: Task, source: str, known: Container[str] = ()) -> Lexicon:
    """`source` may also be a folder with assets: a run, or a teacher's labels."""
    if Path(source, ASSETS, LEXICONS[task]).is_file():
        return Assets(source).lexicon(task, None)
    return read_role_sets(source) if task is Task.PROPBANK else load_lexicon(source, known)


def stamp() -> str:
    return json.dumps({"version": FORMAT_VERSION})
