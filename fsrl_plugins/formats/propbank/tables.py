"""Cuts `.gold_conll` files into a table for each sentence, and tells its layout."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import checked, numbered_lines

NUMBER, WORD, TAG, TREE, LEMMA, SENSE = range(2, 8)
BLANK = "-"
# OntoNotes has word sense, speaker and entities before the role columns, and coreference after.
_ENTITIES = 10


@dataclass
class Table:
    """`before` has the comments that lead up to the rows. A file's last table may have no row."""

    before: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    places: list[str] = field(default_factory=list)

    @property
    def is_ontonotes(self) -> bool:
        """Every cell of a role column has a star, and so has every cell of the entities'."""
        cells = self.rows[0]
        return len(cells) > _ENTITIES + 1 and "*" not in cells[SENSE + 1]

    @property
    def role_columns(self) -> range:
        width = len(self.rows[0])
        return range(_ENTITIES + 1, width - 1) if self.is_ontonotes else range(SENSE + 1, width)

    def column(self, index: int) -> list[str]:
        return [cells[index] for cells in self.rows]


def is_folder_of_spans(path: str) -> bool:
    return Path(path).is_dir() and any(_files_under(path))


def read_tables(path: str) -> Iterator[Table]:
    """`path` is a file, or a folder with such files at any depth, as OntoNotes is laid out."""
    for file in sorted(map(str, _files_under(path))) if is_folder_of_spans(path) else [path]:
        table = Table()
        for number, raw in numbered_lines(file):
            place = f"{file}:{number}"
            line = checked(raw, place)
            is_row = bool(line.strip()) and not line.lstrip().startswith("#")
            if table.rows and not is_row:
                yield table
                table = Table()
            if is_row:
                _add_row(table, line.split(), place)
            elif line.strip():
                table.before.append(line)
        if table.rows or table.before:
            yield table


def _files_under(folder: str) -> Iterator[Path]:
    has_words = any(Path(folder).rglob("[!.]*gold_conll"))
    return Path(folder).rglob("[!.]*gold_conll" if has_words else "[!.]*gold_skel")


def _add_row(table: Table, cells: list[str], place: str) -> None:
    if len(cells) <= SENSE:
        raise InputError(f"{len(cells)} columns, where PropBank has at least {SENSE + 1}", place)
    if cells[WORD] == "[WORD]":
        cause = "a .gold_skel has no words; fill them in with its release's scripts"
        raise InputError(f"{cause}, and name the .gold_conll that they make", place)
    if cells[NUMBER] != str(len(table.rows)):
        raise InputError(f"expected word {len(table.rows)}, found {cells[NUMBER][:20]!r}", place)
    if table.rows and len(cells) != (width := len(table.rows[0])):
        raise InputError(f"{len(cells)} columns, where the sentence's first row has {width}", place)
    table.rows.append(cells)
    table.places.append(place)
