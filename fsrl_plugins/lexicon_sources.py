"""The frames and role sets of a model, a release or a file, without building a model."""

import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import locate, shipped_task
from fsrl_plugins.assets import ASSETS, LEXICONS
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import reading, suffix
from fsrl_plugins.formats.framenet.release import NLTK_NAMES
from fsrl_plugins.formats.lexicons import load_lexicon
from fsrl_plugins.formats.propbank import read_role_sets
from fsrl_plugins.lexicon import Lexicon

_TASK_OF_FILE = {name: task for task, name in LEXICONS.items()}
_MAX_MEGABYTES = 200


def lexicon_of(source: str | Path = "frames-en") -> Lexicon:
    """All that `source` has, in one: FrameNet's names and PropBank's never coincide."""
    return Lexicon.of(entry for own in lexicons_of(source).values() for entry in own.values())


def lexicons_of(source: str | Path = "frames-en") -> dict[Task, Lexicon]:
    """
    `source` is a shipped model, an archive, a run folder, a FrameNet release, a folder of
    PropBank's frame files or a lexicon file. A transition parser has no lexicon.
    """
    source, path = str(source), Path(source).expanduser()
    if shipped_task(source) is not None or (path / ASSETS).is_dir():
        return _of_model(source)
    if any(path.glob("frames/*.xml")) or (any(path.glob("*.xml")) and _lacks_framenet(path)):
        return {Task.PROPBANK: read_role_sets(str(path))}
    if source in NLTK_NAMES or path.is_dir() or suffix(source) in (".json", ".zip"):
        return {Task.FRAMES: load_lexicon(source)}
    return _of_model(source)


def _lacks_framenet(folder: Path) -> bool:
    return not (folder / "frame").is_dir()


def _of_model(archive: str) -> dict[Task, Lexicon]:
    path = locate(archive)
    try:
        stored = dict(_in_folder(path) if path.is_dir() else _in_archive(path))
        return {task: Lexicon.from_json(stored[task].decode()) for task in Task if task in stored}
    except InputError:
        raise
    except (tarfile.TarError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = "it is no archive" if isinstance(error, tarfile.ReadError) else error
        raise InputError(f"cannot read a model's lexicon from this: {cause}", archive) from None


def _in_folder(run: Path) -> Iterator[tuple[Task, bytes]]:
    for task, name in LEXICONS.items():
        if (file := run / ASSETS / name).exists():
            yield task, file.read_bytes()


def _in_archive(archive: Path) -> Iterator[tuple[Task, bytes]]:
    """Stops at the end of the assets, which in a shrunk archive come before the weights."""
    with reading(archive) as stream, tarfile.open(fileobj=stream, mode="r:*") as tar:
        has_begun = False
        for member in tar:
            folder, *rest = PurePosixPath(member.name).parts or ("",)
            if folder != ASSETS and has_begun:
                return
            has_begun = folder == ASSETS
            if has_begun and member.isfile() and (task := _TASK_OF_FILE.get("/".join(rest))):
                if member.size > _MAX_MEGABYTES * 10**6:
                    raise ValueError(f"{member.name} is over the limit of {_MAX_MEGABYTES} MB")
                if (file := tar.extractfile(member)) is not None:
                    yield task, file.read()
