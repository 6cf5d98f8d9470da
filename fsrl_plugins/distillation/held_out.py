"""Finds the dev and test sets that go with a config, so that nobody has to name them."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Optional

from fsrl_plugins.annotations import Task
from fsrl_plugins.assets import ASSETS
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.files import suffix
from fsrl_plugins.formats.framenet import split_path

_DEV = re.compile(r"(?<![a-z])(dev(elopment)?|val(id(ation)?)?)(?![a-z])", re.IGNORECASE)
_OTHER_TASKS_FORMAT = {Task.FRAMES: Format.PROPBANK, Task.PROPBANK: Format.FRAMENET}


def dev_and_test(dev: Optional[str], test: Optional[str]) -> list[str]:
    """Those that are named, and a test set that lies beside `dev`: few configs name theirs."""
    return list(dict.fromkeys(filter(None, [dev, test, dev and _test_beside(dev)])))


def teachers_sets(config: Mapping[str, Any], task: Task) -> tuple[list[str], list[str]]:
    """Its dev sets, and those with their test sets. A FrameNet release has both, used or not."""
    dev, test = (_moved(config.get(f"{split}_data_path")) for split in ("validation", "test"))
    pairs = [(dev, test)]
    release = config["dataset_reader"].get("lexicon")
    if release is not None and suffix(release) != ".json" and not Path(release, ASSETS).exists():
        pairs.append((f"{release}#dev", None))

    def of_task(paths: Iterable[Optional[str]]) -> list[str]:
        other = _OTHER_TASKS_FORMAT[task]
        return [path for path in dict.fromkeys(paths) if path and format_of(path) is not other]

    everything = (path for pair in pairs for path in dev_and_test(*pair))
    return of_task(dev for dev, _ in pairs), of_task(everything)


def _moved(path: Any) -> Optional[str]:
    """`FSRL_DATA` stands for the folder `data`, as it does in a config."""
    if not isinstance(path, str):
        return None
    if path.startswith("data/") and not Path(path).exists() and os.environ.get("FSRL_DATA"):
        return os.environ["FSRL_DATA"] + path.removeprefix("data")
    return path


def _test_beside(dev: str) -> Optional[str]:
    if (parts := split_path(dev)) is not None:
        return f"{parts[0]}#test"
    for match in reversed(list(_DEV.finditer(dev))):
        if Path(test := f"{dev[: match.start()]}test{dev[match.end() :]}").exists():
            return test
    return None
