"""Which column holds what, and how to tell from a file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.conll.tables import Row, Table, read_tables

BLANKS = ("_", "-", "")
_TABLES_TO_TELL_BY = 200


@dataclass(frozen=True)
class Layout:
    """Column indices. One column for each predicate follows `sense`."""

    name: str
    fits: Callable[[list[str]], bool]
    lemma: int
    tag: int
    head: int
    relation: int
    sense: int
    universal_tag: Optional[int] = None
    fill: Optional[int] = None
    # What a predicate's own column holds in its row, which is no argument.
    predicate_mark: Optional[str] = None

    @property
    def first_label(self) -> int:
        return self.sense if self.fill is None else self.fill


def _is_head(cell: str) -> bool:
    return cell in BLANKS or cell.removeprefix("-").isdecimal()


def _fits_conll2009(cells: list[str]) -> bool:
    return (
        len(cells) >= 12
        and not cells[6].isdecimal()
        and _is_head(cells[8])
        and _is_head(cells[9])
        and all(fill in ("Y", *BLANKS) for fill in cells[12:13])
    )


def _fits_up1(cells: list[str]) -> bool:
    # CoNLL-U has "key=value" where this has a sense, and English a sense where this has a role.
    return (
        len(cells) >= 10
        and _is_head(cells[6])
        and cells[8] in ("Y", *BLANKS)
        and "=" not in cells[9]
        and not any("." in role for role in cells[10:11])
    )


def _fits_conllu(cells: list[str]) -> bool:
    return len(cells) >= 10 and _is_head(cells[6]) and not re.fullmatch(r"Y|\d+", cells[8])


CONLL2009 = Layout("conll2009", _fits_conll2009, 3, 5, 9, 11, sense=13, fill=12)
CONLL2009_GOLD = replace(CONLL2009, lemma=2, tag=4, head=8, relation=10)
UP1 = Layout("up1", _fits_up1, 2, 4, 6, 7, sense=9, universal_tag=3, fill=8)
# Plain CoNLL-U is this layout with no labels.
UP1_ENGLISH = Layout(
    "up1_english", _fits_conllu, 2, 4, 6, 7, sense=10, universal_tag=3, predicate_mark="V"
)
LAYOUTS = {layout.name: layout for layout in (CONLL2009, UP1, UP1_ENGLISH)}


def read_with_layout(path: str, name: Optional[str] = None) -> tuple[Layout, Iterator[Table]]:
    """Every row is checked against the layout, whether that was named or told from the file."""
    if name is not None and name not in LAYOUTS:
        raise InputError(f"layout is one of {', '.join(LAYOUTS)}, not {name!r}")
    tables = read_tables(path)
    first = list(islice(tables, _TABLES_TO_TELL_BY))
    rows = [row for table in first for row in table.words]
    if rows and len(rows[0].cells) == 4:
        raise InputError("a UP 2.0 file needs its text: give UP_FILE#UD_FILE", path)
    # Where none fits, the one that fits longest gives the most helpful error.
    layout = LAYOUTS[name] if name else max(LAYOUTS.values(), key=lambda each: _reach(each, rows))
    return layout, (_checked(table, layout) for table in chain(first, tables))


def _reach(layout: Layout, rows: list[Row]) -> int:
    return next((index for index, row in enumerate(rows) if not layout.fits(row.cells)), len(rows))


def _checked(table: Table, layout: Layout) -> Table:
    if (index := _reach(layout, table.words)) < len(table.words):
        cells, place = table.words[index]
        raise InputError(f"these {len(cells)} columns do not fit the {layout.name} layout", place)
    return table
