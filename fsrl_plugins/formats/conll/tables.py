"""Cuts a CoNLL file into one table of cells for each sentence, and keeps its other lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import checked, numbered_lines, suffix

# A multiword token (1-2) or an empty node (8.1). Neither is a word.
_NOT_A_WORD = re.compile(r"\d+[-.][1-9]\d*")


class Row(NamedTuple):
    cells: list[str]
    place: str


@dataclass
class Table:
    """`lines` has the comments and rows in order, and `words` the rows that are words."""

    lines: list[str | Row] = field(default_factory=list)
    words: list[Row] = field(default_factory=list)
    afterword: list[str] = field(default_factory=list)

    def comment(self, key: str) -> Optional[str]:
        """The value in `# key = value`."""
        for line in self.lines:
            if isinstance(line, str) and (found := re.match(rf"#\s*{key}\s*=(.*)", line)):
                return found[1].strip()
        return None

    def column(self, index: int) -> list[str]:
        """A missing or empty cell reads as `_`."""
        return [(row.cells[index : index + 1] or ["_"])[0] or "_" for row in self.words]


def split_pair(path: str) -> Optional[tuple[str, str]]:
    """The two files of `UP_FILE#UD_FILE`, or `None` if `path` is not of that form."""
    if Path(path).is_file():
        return None
    for mark in re.finditer("#", path):
        first, second = path[: mark.start()], path[mark.end() :]
        if suffix(first) == ".conllup" or (Path(first).is_file() and Path(second).is_file()):
            return first, second
    return None


def read_tables(path: str) -> Iterator[Table]:
    """Comments after the last sentence are kept as its `afterword`."""
    for table, following in pairwise(chain(_blocks(path), [None])):
        if table is not None and table.words:
            if following is not None and not following.words:
                table.afterword = [line for line in following.lines if isinstance(line, str)]
            yield table


def _blocks(path: str) -> Iterator[Table]:
    table = Table()
    for number, raw in numbered_lines(path):
        place = f"{path}:{number}"
        line = checked(raw, place)
        if line.lstrip().startswith("#"):
            table.lines.append(line)
        elif line.strip():
            _add_row(table, Row(_cells(line), place))
        elif table.words:
            yield table
            table = Table()
    yield table


def _cells(line: str) -> list[str]:
    if "\t" not in line.strip():
        return line.split()
    return [cell.strip(" ") for cell in line.strip(" \t").split("\t")]


def _add_row(table: Table, row: Row) -> None:
    table.lines.append(row)
    if _NOT_A_WORD.fullmatch(row.cells[0]):
        return
    expected = len(table.words) + 1
    if row.cells[0] != str(expected):
        raise InputError(f"expected word {expected}, found {row.cells[0][:20]!r}", row.place)
    if table.words and len(row.cells) != (width := len(table.words[0].cells)):
        cause = f"{len(row.cells)} columns, where the sentence's first row has {width}"
        raise InputError(cause, row.place)
    table.words.append(row)
