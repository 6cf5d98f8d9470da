"""Output records as CSV that a spreadsheet opens safely."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from fsrl_plugins.formats.records import Record
from fsrl_plugins.formats.tables.rows import (
    COLUMNS,
    argument_rows,
    column_names,
    other_keys,
    whole_text,
)

# Excel takes a file without it for the local code page.
_BYTE_ORDER_MARK = "\ufeff"
# The writer quotes a cell that has any character of its line ending. A spreadsheet may also
# split at an unquoted semicolon or tab, and what follows one could be a formula.
_QUOTED = ";\t\r\n"
# A signed number is no formula. Some locales take the full-width signs for the others.
_FORMULA = re.compile(
    r"(?![+-]\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?\Z)(?:[\t\r]|\s*[=+@\-\uff1d\uff0b\uff20\uff0d])"
)


def csv_lines(
    records: Iterable[Record], keys: list[str], keys_vary: bool, first: int = 0
) -> Iterator[str]:
    """
    The header, then the rows of each record: at least one, even for an error. The user's own
    `keys` get a column each. Where they vary, any others share the column `other_keys`.
    A later part of the output, whose `first` record is not 0, has no header.
    """
    names = column_names(keys)
    header = ["record", *names.values(), *COLUMNS, *["other_keys"] * keys_vary, "error"]
    if not first:
        yield _BYTE_ORDER_MARK + _line(header)
    for number, record in enumerate(records, first):
        if "frames" in record:
            shared = {name: record.get(key) for key, name in names.items()}
            shared["other_keys"] = {
                k: record[k] for k in other_keys(record) if k not in names
            } or None
            rows = [shared | row for row in argument_rows(record)] or [shared | whole_text(record)]
        else:
            rows = [{"error": f"line {record['line']}: {record['error']}"}]
        yield "".join(_line([number, *map(row.get, header[1:])]) for row in rows)


def _line(values: Iterable[Any]) -> str:
    csv.writer(line := io.StringIO(), lineterminator=_QUOTED).writerow(map(_cell, values))
    return line.getvalue().removesuffix(_QUOTED) + "\n"


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, bool | list | dict) else value
