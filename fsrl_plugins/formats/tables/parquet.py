"""Reads Parquet a batch at a time, as values that JSON can hold."""

import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import chain, islice
from typing import Any, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import checked, reading
from fsrl_plugins.formats.tables.columns import Row, Table, distinct, text_column

_ROWS_AT_A_TIME = 1000


def read_parquet(path: str, column: Optional[str]) -> Table:
    rows = _header_and_rows(path)
    names, first = distinct(next(rows)), list(islice(rows, _ROWS_AT_A_TIME))
    text = text_column(names, first, column, path)
    if first and not any(isinstance(row[text], str | bytes | None) for row in first):
        raise InputError(f"the column {names[text]!r} does not hold strings", path)
    return Table(names, text, _numbered(chain(first, rows), text))


def _header_and_rows(path: str) -> Iterator[Sequence[Any]]:
    try:
        import pyarrow
        from pyarrow import parquet
    except ModuleNotFoundError:
        raise InputError(
            "Parquet needs pyarrow: pip install 'fsrl_plugins[parquet]'", path
        ) from None
    with reading(path) as stream:
        try:
            file = parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            yield file.schema_arrow.names
            for batch in file.iter_batches(_ROWS_AT_A_TIME, use_threads=False):
                yield from zip(*(_values(each, pyarrow) for each in batch.columns), strict=True)
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            cause = " ".join(str(error).split())
            raise InputError(f"cannot read this as Parquet: {cause}", path) from None


def _values(column: Any, arrow: Any) -> list[Any]:
    kind = column.type
    if kind == arrow.float32():  # Or 0.1 would become 0.10000000149.
        return [each and float(each) for each in column.cast(arrow.string()).to_pylist()]
    try:
        if arrow.types.is_timestamp(kind):
            return list(column.cast(arrow.timestamp("us", kind.tz)).to_pylist())
        return list(column.to_pylist())
    except UnicodeDecodeError:
        return list(column.cast(arrow.large_binary()).to_pylist())
    except (ValueError, OverflowError):  # Python has no nanoseconds, and no year 10000.
        return list(column.cast(arrow.string()).to_pylist())


def _numbered(rows: Iterator[Sequence[Any]], text: int) -> Iterator[Row]:
    for number, row in enumerate(rows, start=1):
        cells = list(map(_as_json, row))
        if all(cell is None or cell == "" for cell in cells):
            continue
        try:
            if isinstance(row[text], bytes):  # Older writers store strings so.
                cells[text] = checked(row[text].decode(errors="surrogateescape") + "\n")
            elif row[text] is None:
                cells[text] = ""
            yield number, cells
        except InputError as error:
            yield number, error


def _as_json(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None if math.isnan(value) else str(value)
        case list() | tuple():
            return list(map(_as_json, value))
        case dict():
            return {key: _as_json(each) for key, each in value.items()}
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case Decimal():
            return format(value, "f")
        case bytes():
            return b64encode(value).decode()
    return str(value)
