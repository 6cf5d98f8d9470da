"""Finds a release and its files, whether it is a folder, a zip or an NLTK name."""

import io
import logging
import os
import sys
import zipfile
from pathlib import Path
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.framenet.splits import SPLITS
from fsrl_plugins.formats.xml import File

logger = logging.getLogger(__name__)

NLTK_NAMES = ("framenet_v15", "framenet_v17")


def split_path(path: str) -> Optional[tuple[str, str]]:
    """The two parts of `RELEASE#SPLIT`, or `None` if `path` is not of that form."""
    release, mark, split = path.rpartition("#")
    return (release, split) if mark and split in SPLITS and not Path(path).is_file() else None


class Release:
    def __init__(self, name: str) -> None:
        self.name = name
        location = Path(name).expanduser()
        if not location.exists():
            if name not in NLTK_NAMES:
                known = " or ".join(NLTK_NAMES)
                raise InputError(f"no such FrameNet release: give a folder, a zip, {known}", name)
            location = installed(name) or _from_nltk(name)
        try:
            top: File = location if location.is_dir() else zipfile.Path(location)
        except zipfile.BadZipFile:
            raise InputError("a FrameNet release is a folder or a whole zip file", name) from None
        self._root = self._find_root(top)

    def files(self, folder: str) -> list[File]:
        """The XML files of `frame`, `fulltext` or `lu`, in order of name."""
        directory = self._root / folder
        if not directory.exists():
            raise InputError(f"the release has no {folder}/ folder", self.name)
        files = [file for file in directory.iterdir() if file.name.endswith(".xml")]
        visible = [file for file in files if not file.name.startswith(".")]
        return sorted(visible, key=lambda file: file.name)

    def file(self, name: str) -> Optional[File]:
        return self._root / name if (self._root / name).exists() else None

    def _find_root(self, top: File) -> File:
        if (top / "frame").exists():
            return top
        nested = [child for child in top.iterdir() if child.is_dir() and (child / "frame").exists()]
        if not nested:
            raise InputError("not a FrameNet release: it has no frame/ folder", self.name)
        if len(nested) > 1:
            raise InputError("holds several FrameNet releases; name one of them", self.name)
        return nested[0]


def installed(name: str) -> Optional[Path]:
    """NLTK takes seconds to import, so until then only its usual folders are searched."""
    if "nltk" in sys.modules:
        roots = sys.modules["nltk"].data.path
    else:
        homes = filter(None, [os.path.expanduser("~"), os.environ.get("APPDATA")])
        named = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
        roots = [*named, *(Path(home, "nltk_data") for home in homes)]
    places = (Path(root, "corpora", name + end) for root in roots for end in ("", ".zip"))
    return next(filter(os.path.exists, places), None)


def _from_nltk(name: str) -> Path:
    import nltk

    if installed(name) is None:
        logger.info("%s is not on NLTK's data path, so NLTK will download it", name)
        try:
            nltk.download(name, quiet=True, raise_on_error=True, print_error_to=io.StringIO())
        except (OSError, ValueError) as error:
            logger.debug("the download failed: %s", error)
    location = installed(name)
    if location is None:
        raise InputError(
            "not on NLTK's data path, and the download failed; run "
            f"`python -m nltk.downloader {name}` where there is a network, and set NLTK_DATA "
            f"to the folder that holds corpora/{name}",
            name,
        )
    return location
