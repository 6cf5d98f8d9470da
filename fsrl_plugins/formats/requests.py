"""Reads what `predict` is given, line by line, so that a bad line costs only itself."""

import re
from collections.abc import Iterator
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format
from fsrl_plugins.formats.files import checked, numbered_lines
from fsrl_plugins.formats.jsonl import load_line
from fsrl_plugins.formats.records import Record

_CONLL_ROW = re.compile(r"\d+(\t[^\t]+){9}")


def read_requests(path: str, kind: Optional[Format]) -> Iterator[tuple[int, Record | InputError]]:
    """With no `kind`, the input is JSON Lines if its first line that is not blank opens with {."""
    blanks_before: list[int] = []
    for number, raw in numbered_lines(path):
        try:
            line = checked(raw)
            if kind is None and not line.strip():
                blanks_before.append(number)
                continue
            kind = kind or (Format.JSONL if line.lstrip().startswith("{") else Format.TEXT)
            if kind is Format.TEXT:
                if _CONLL_ROW.match(line):
                    raise InputError("this is a CoNLL row, not text; name the CoNLL file itself")
                yield from ((blank, {"text": ""}) for blank in blanks_before)
                blanks_before.clear()
                yield number, {"text": line}
            elif line.strip():
                yield number, load_line(line)
        except InputError as error:
            yield number, error
