"""Which content an output was made from, and its faults. A file's date would not tell."""

import hashlib
import json
from pathlib import Path
from typing import Optional

from fsrl_plugins.formats.files import replacing


def digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write(output: Path, source: str, error: str) -> None:
    _path(output).parent.mkdir(exist_ok=True)
    with replacing(_path(output)) as stream:
        json.dump({"source": source, "error": error}, stream)


def read(output: Path, file: Path) -> Optional[str]:
    """The fault that `file` gave, or "" for none. `None` unless its present content is done."""
    if not (output.exists() and _path(output).exists()):
        return None
    receipt = json.loads(_path(output).read_bytes())
    return str(receipt["error"]) if receipt["source"] == digest(file) else None


def remove(output: Path) -> None:
    _path(output).unlink(missing_ok=True)


def _path(output: Path) -> Path:
    return output.parent / ".receipts" / f"{output.name}.json"
