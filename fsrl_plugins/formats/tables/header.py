"""Finds the separator and the header of a CSV or TSV file, under any title that it has."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from statistics import median_low
from typing import NamedTuple, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.tables.columns import is_name, listed, spelling

SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 30
_NOTES = ("#", "sep=")


class Header(NamedTuple):
    """It ends after `lines` lines. `below` has the cells of the first rows under it."""

    separator: str
    cells: list[str]
    lines: int
    below: list[list[str]]
    # Whether a space follows each separator, as where a file was typed.
    is_spaced: bool

    @property
    def fit(self) -> tuple[int, int, int]:
        """How well the separator explains the rows: the more the better."""
        width = len(self.cells)
        within = sum(len(row) > 1 and reach(row) <= width for row in self.below)
        return within, sum(len(row) == width for row in self.below), width


def find_header(lines: Sequence[str], column: Optional[str], path: str) -> Header:
    """`lines` are the file's first ones. The header is the row that names `column`, if one does."""
    splits = [_possible_headers(lines, separator) for separator in SEPARATORS]
    if not splits[0]:
        raise InputError("the table is empty: it needs a row of column names", path)
    if column is not None:
        naming = [h for own in splits for h in own if _names(h.cells, column)]
        if naming:
            return min(naming, key=lambda h: (reach(h.cells) == 1, h.lines, -len(h.cells)))
    wide = [header for own in splits if (header := _first_wide(own))]
    narrow = next((h for h in splits[0] if not h.cells[0].startswith(_NOTES)), splits[0][0])
    header = max(wide, key=lambda header: header.fit, default=narrow)
    if column is None and not wide and _may_be_title(header):
        first = listed([header.cells[0], header.below[0][0]])
        raise InputError(f"say with --column which of these is the header: {first}", path)
    return header


def reach(cells: Sequence[str]) -> int:
    """How many cells a row has, without the empty ones at its end."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1].strip()), 0)


def _possible_headers(lines: Sequence[str], separator: str) -> list[Header]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], []
    with suppress(csv.Error):  # The row gets its error when it is read.
        for row in filter(reach, reader):
            rows.append(row)
            ends.append(reader.line_num)
    return [
        Header(separator, rows[i], end, rows[i + 1 :], _is_spaced(lines[end - 1], separator))
        for i, end in enumerate(ends[:_MOST_TITLE_ROWS])
    ]


def _names(cells: Sequence[str], column: str) -> bool:
    return any(spelling(cell) == spelling(column) for cell in cells)


def _first_wide(headers: list[Header]) -> Optional[Header]:
    """The first row that is as wide as those under it, where most rows have several cells."""
    for header, following in zip_longest(headers, headers[1:]):
        below = header.below
        is_wide = reach(header.cells) >= max(2, median_low([*map(reach, below)] or [0]))
        # "Tickets, March" is a title, if a row of names with no such space comes next.
        is_title = (
            header.is_spaced
            and following is not None
            and not following.is_spaced
            and all(map(is_name, filter(None, following.cells)))
        )
        if is_wide and not is_title:
            # Under a first row of one cell, "Hello, I ran" is a text with a comma.
            is_prose = header.is_spaced and any(" " in cell.strip() for cell in header.cells)
            may_head = header is headers[0] or (below and not is_prose)
            return header if may_head and 2 * header.fit[0] >= len(below) else None
    return None


def _is_spaced(line: str, separator: str) -> bool:
    _, *others = line.rstrip(f"{separator} \r\n").split(separator)
    return bool(others) and all(cell.startswith(" ") for cell in others)


def _may_be_title(header: Header) -> bool:
    """With one column, nothing but its words tells a title from a header."""
    if not header.below or not is_name(second := header.below[0][0]):
        return False
    return len(second.split()) == 1 < len(header.cells[0].split())
