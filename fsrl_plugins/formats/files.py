"""Opens files for every format, so that all of them fail in the same way."""

import gzip
import io
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Optional, TextIO, cast

from fsrl_plugins.errors import InputError

STANDARD_INPUT = "-"
MAX_LINE = 64_000_000
PARQUET_START = "PAR1\x15"
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_LINE_ENDS = ("\n", "\r")

Line = tuple[int, str]


def suffix(path: str) -> str:
    """The suffix that tells a file's format: `.xml` for `a.XML.gz`."""
    return Path(path.lower().removesuffix(".gz")).suffix


@contextmanager
def reading(file: str | Path | zipfile.Path) -> Iterator[IO[bytes]]:
    """Opens `file`, unpacking it if its name ends in `.gz`."""
    if file == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    try:
        with (Path(file) if isinstance(file, str) else file).open("rb") as stream:
            is_packed = str(file).lower().endswith(".gz")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_packed else stream
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), str(file)) from None


def numbered_lines(path: str, newline: Optional[str] = None) -> Iterator[Line]:
    """
    Bad bytes and overlong lines are left for `checked`, so each costs its own line alone.
    `newline` is that of `open`.
    """
    with reading(path) as stream:
        lines = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline)
        is_first = True
        try:
            for number in count(1):
                if not (line := lines.readline(MAX_LINE + 1)):
                    return
                if is_first and line.strip():
                    _refuse_binary(line, path)
                    is_first = False
                yield number, line
                while line and not line.endswith(_LINE_ENDS):  # The rest of an overlong line.
                    line = lines.readline(2**20)
        finally:
            lines.detach()  # Or it would close standard input.


def _refuse_binary(first_line: str, path: str) -> None:
    """Or every line would get an error of its own, or none."""
    if first_line.startswith(PARQUET_START):
        raise InputError("this is Parquet, which is read as a table, by name and not piped", path)
    if "\0" in first_line or first_line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InputError("this is UTF-16 or a binary file, not UTF-8 text; save it as UTF-8", path)


def checked(line: str, place: str = "") -> str:
    if len(line) > MAX_LINE and not line.endswith("\n"):
        raise InputError(f"the line is over the limit of {MAX_LINE:,} characters", place)
    if not line.isascii() and (bad := _BAD_BYTE.search(line)):
        raise InputError(f"character {bad.start() + 1} is not UTF-8; save as UTF-8", place)
    return line.removesuffix("\n")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A file to write beside `path`, renamed at the end, so a failure leaves an old one whole."""
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        yield path
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError("no such folder", str(path.parent))
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def replacing(path: str | Path) -> Iterator[TextIO]:
    with (
        staged(Path(path)) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace") as stream,
    ):
        yield stream
