"""Reads CSV and TSV a row at a time, so that a bad row costs only itself."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import MAX_LINE, Line, checked
from fsrl_plugins.formats.tables.columns import Row, Table, distinct, is_name, listed, text_column
from fsrl_plugins.formats.tables.header import Header, find_header, reach


def read_delimited(
    first: Sequence[Line], rest: Iterator[Line], column: Optional[str], path: str
) -> Table:
    """The `first` lines tell the layout. All keep their own line ends."""
    # The default is 131,072 characters, and no reader has a limit of its own.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    header = find_header([raw for _, raw in first], column, path)
    checked("".join(header.cells), f"{path}:{first[header.lines - 1][0]}")
    kept = [i for i in range(len(header.cells)) if _is_used(header, i)]
    names = list(map(distinct(header.cells).__getitem__, kept))
    sample = [[row[i] for i in kept if i < len(row)] for row in header.below]
    text = text_column(names, sample, column, path)
    if column is None and (not is_name(names[text]) or names[0].isdecimal()):
        cause = f"its first row does not look like column names: {listed(names)}"
        raise InputError(f"{cause}; add a header, or name the text's with --column", path)
    rows = _split(deque(first[header.lines :]), rest, header)
    return Table(names, text, _fitted(rows, header, kept, kept[text]))


def _is_used(header: Header, index: int) -> bool:
    """A spreadsheet saves the empty columns around a table too."""
    if header.cells[index].strip() or (not header.below and index < reach(header.cells)):
        return True
    return any(row[index].strip() for row in header.below if index < len(row))


def _split(waiting: deque[Line], rest: Iterator[Line], header: Header) -> Iterator[Row]:
    """The lines that a stray quotation mark has swallowed are read again."""

    def lines(taken: list[Line]) -> Iterator[str]:
        while line := waiting.popleft() if waiting else next(rest, None):
            taken.append(line)
            yield line[1]
            # A quotation that is still open here would fail just where the last one did.
            if line[0] < failed_at:
                return

    failed_at = 0
    while True:
        taken: list[Line] = []
        reader = csv.reader(
            lines(taken), delimiter=header.separator, skipinitialspace=header.is_spaced, strict=True
        )
        try:
            cells: Optional[list[str]] = next(reader)
        except StopIteration:
            return
        except csv.Error:
            failed_at = max(failed_at, taken[-1][0])
            waiting.extendleft(reversed(taken[1:]))
            cells, taken = None, taken[:1]
        try:
            for _, raw in taken:
                checked(raw)
            yield taken[0][0], _unquoted(taken[0][1], header) if cells is None else cells
        except InputError as error:
            yield taken[0][0], error


def _unquoted(line: str, header: Header) -> list[str]:
    """Many programs write TSV with no quoting, so there a stray mark is part of the text."""
    if header.separator != "\t":
        raise InputError('a quoted cell is not closed, or has a " inside it that is not doubled')
    return line.rstrip("\r\n").split("\t")


def _fitted(rows: Iterable[Row], header: Header, kept: list[int], text: int) -> Iterator[Row]:
    width, unnamed = len(header.cells), set(range(len(header.cells))) - set(kept)
    for number, cells in rows:
        if isinstance(cells, InputError):
            yield number, cells
        elif not (filled := reach(cells)):
            continue
        elif width == 1:
            yield number, [header.separator.join(cells)]
        elif filled > width or len(cells) <= text:
            cause = f"the header has {width} cells, and this row {len(cells)}"
            advice = f"quote any cell that holds {header.separator!r} or a line break"
            yield number, InputError(f"{cause}; {advice}")
        elif stray := [i for i in unnamed if i < filled and cells[i].strip()]:
            yield number, InputError(f"cell {min(stray) + 1} is in a column that has no name")
        else:
            yield number, [cells[i] if i < len(cells) else "" for i in kept]
