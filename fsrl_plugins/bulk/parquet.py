"""Output records as Parquet, with the same columns whatever the input."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from more_itertools import chunked

from fsrl_plugins.formats.records import Record, text_key

_ROWS_IN_A_GROUP = 10_000


def write_parquet(records: Iterable[Record], path: Path) -> None:
    import pyarrow
    from pyarrow import parquet

    schema = _schema(pyarrow)
    with parquet.ParquetWriter(path, schema) as writer:
        for rows in chunked(map(_row, records), _ROWS_IN_A_GROUP):
            writer.write_table(pyarrow.Table.from_pylist(rows, schema))


def _row(record: Record) -> Record:
    if "frames" not in record:
        # A message may quote text that is not valid Unicode.
        return record | {"error": record["error"].encode(errors="backslashreplace").decode()}
    key = text_key(record)
    others = {name: value for name, value in record.items() if name not in (key, "frames")}
    return {"text": record[key], "frames": record["frames"], "other_keys": json.dumps(others)}


def _schema(arrow: Any) -> Any:
    string, score = arrow.string(), ("score", arrow.float64())
    span = [("start", arrow.int64()), ("end", arrow.int64()), ("text", string)]
    argument = [("role", string), *span, score, ("core", arrow.bool_()), ("description", string)]
    frame = [
        ("frame", string),
        score,
        ("target", arrow.struct([*span, ("pieces", arrow.list_(arrow.struct(span)))])),
        ("arguments", arrow.list_(arrow.struct(argument))),
        *((key, string) for key in ("task", "lemma", "pos", "modal")),
        ("negated", arrow.bool_()),
    ]
    return arrow.schema(
        [
            ("text", string),
            ("frames", arrow.list_(arrow.struct(frame))),
            ("other_keys", string),
            ("line", arrow.int64()),
            ("error", string),
        ]
    )
