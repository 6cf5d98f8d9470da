"""Opens files for every format, so that all of them fail in the same way."""

import gzip
import os
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from fsrl_plugins.errors import InputError

STANDARD_INPUT = "-"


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
            yield cast(IO[bytes], gzip.open(stream)) if str(file).endswith(".gz") else stream
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), str(file)) from None


def numbered_lines(path: str) -> Iterator[tuple[int, bytes]]:
    with reading(path) as stream:
        yield from enumerate(stream, start=1)


def decode(line: bytes, place: str = "") -> str:
    """Decodes one line, so that bad bytes cost that line alone."""
    try:
        text = line.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start + 1} is not UTF-8; save as UTF-8", place) from None
    return text.rstrip("\r\n")


@contextmanager
def replacing(path: str | Path) -> Iterator[TextIO]:
    """Writes beside `path` and renames at the end, so a failure leaves an earlier file whole."""
    path = Path(path)
    in_place = path.exists() and not path.is_file()  # A pipe or a device cannot be replaced.
    path = path if in_place else path.resolve()
    written = path if in_place else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with written.open("w", encoding="utf-8", errors="backslashreplace") as stream:
            yield stream
        if not in_place:
            written.replace(path)
    finally:
        if not in_place:
            written.unlink(missing_ok=True)
