"""Reads what `predict` is given, so that a bad line costs only itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of_start
from fsrl_plugins.formats.files import Line, checked, numbered_lines
from fsrl_plugins.formats.jsonl import load_line
from fsrl_plugins.formats.not_prose import refuse_unless_prose, refuse_workbook
from fsrl_plugins.formats.records import MAX_CHARACTERS, Record
from fsrl_plugins.formats.tables.columns import Table, spelling
from fsrl_plugins.formats.tables.delimited import read_delimited
from fsrl_plugins.formats.tables.parquet import read_parquet
from fsrl_plugins.formats.tables.rows import other_keys
from fsrl_plugins.text.wrapping import is_blank, is_wrapped, margin, paragraphs

UNITS = ("line", "paragraph", "file")
_LINES_TO_TELL_BY = 1000
_CHARACTERS_TO_TELL_BY = 2**20

Request = tuple[int, Record | InputError]


@dataclass
class Requests:
    """
    Each record, or its error, with the number of its first line. `other_keys` are those that pass
    through. Where they vary, they are those of the first records.
    """

    numbered: Iterator[Request]
    other_keys: list[str] = field(default_factory=list)
    keys_vary: bool = False

    def __iter__(self) -> Iterator[Request]:
        return self.numbered


def read_requests(
    path: str,
    kind: Optional[Format],
    unit: Optional[str] = None,
    read_ahead: bool = True,
    column: Optional[str] = None,
) -> Requests:
    """
    `unit` says what one text of a plain file is. Without it, that is a paragraph if the file is
    hard-wrapped, and else a line. `column` says that the file is a table, and where its text is.
    """
    refuse_workbook(path)
    if column is not None or kind is Format.PARQUET or (kind is Format.DELIMITED and unit is None):
        if unit is not None:
            raise InputError("--unit is for plain text, and this is a table", path)
        table = _table(path, kind, column, read_ahead)
        return Requests(table.records(), [key for key in table.keys if key != "text"])
    lines = numbered_lines(path)
    first = _first_lines(lines, enough=_LINES_TO_TELL_BY if read_ahead else 1)
    sample = [raw.rstrip() for _, raw in first]
    kind = kind or _format_of(sample)
    if kind is Format.JSONL:
        if unit is not None:
            raise InputError("--unit is for plain text, and this is JSON Lines", path)
        early = list(_records(first))
        keys = (key for _, one in early if isinstance(one, dict) for key in other_keys(one))
        return Requests(chain(early, _records(lines)), list(dict.fromkeys(keys)), keys_vary=True)
    if unit is None:
        refuse_unless_prose(path, kind, sample)
    return Requests(_texts(chain(first, lines), sample, unit))


def _table(path: str, kind: Optional[Format], column: Optional[str], read_ahead: bool) -> Table:
    if kind is Format.PARQUET:
        return read_parquet(path, column)
    lines = numbered_lines(path, newline="")
    # Rows that are to be answered as they arrive cannot wait for a sample.
    last = None if read_ahead or kind is not None else column
    first = _first_lines(lines, _LINES_TO_TELL_BY, last)
    kind = kind or _format_of([raw for _, raw in first])
    if kind in (Format.JSONL, Format.FRAMENET):
        raise InputError(f"--column is for tables, and this is {kind.value}", path)
    return read_delimited(first, lines, column, path)


def _format_of(sample: list[str]) -> Optional[Format]:
    return format_of_start("\n".join(sample).encode(errors="replace"))


def _texts(lines: Iterator[Line], sample: list[str], unit: Optional[str]) -> Iterator[Request]:
    if unit == "file":
        return iter([_text(lines)])
    if unit == "paragraph":
        return map(_text, _blocks(lines))
    if unit is None and is_wrapped(sample):
        return map(_text, _unwrapped(_blocks(lines), margin(sample)))
    return (_text([line]) for line in lines)


def _first_lines(lines: Iterator[Line], enough: int, last: Optional[str] = None) -> list[Line]:
    """A line that holds `last` ends them early."""
    first, filled, size = [], 0, 0
    for line in lines:
        first.append(line)
        filled, size = filled + bool(line[1].strip()), size + len(line[1])
        if filled == enough or size > _CHARACTERS_TO_TELL_BY:
            break
        if last is not None and spelling(last) in spelling(line[1]):
            break
    return first


def _records(lines: Iterable[Line]) -> Iterator[Request]:
    return (_record(*line) for line in lines if line[1].strip())


def _blocks(lines: Iterable[Line]) -> Iterator[Iterator[Line]]:
    return (block for blank, block in groupby(lines, lambda line: is_blank(line[1])) if not blank)


def _unwrapped(blocks: Iterable[Iterator[Line]], width: int) -> Iterator[list[Line]]:
    """A book may have no blank line, so a block is read a part at a time."""
    for block in blocks:
        lines: list[Line] = []
        while more := list(islice(block, _LINES_TO_TELL_BY)):
            lines += more
            *whole, last = paragraphs([raw.rstrip() for _, raw in lines], width)
            yield from (lines[own.start : own.stop] for own in whole)
            lines = lines[last.start :]
            if sum(len(raw) for _, raw in lines) > MAX_CHARACTERS:
                yield lines
                lines = []
        if lines:
            yield lines


def _record(number: int, raw: str) -> Request:
    try:
        return number, load_line(checked(raw))
    except InputError as error:
        return number, error


def _text(lines: Iterable[Line]) -> Request:
    first, parts, size = 0, [], -1
    for number, raw in lines:
        first = first or number
        try:
            parts.append(checked(raw))
        except InputError as error:
            return number, error
        if (size := size + len(parts[-1]) + 1) > MAX_CHARACTERS:
            return first, InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters")
    return first or 1, {"text": "\n".join(parts)}
