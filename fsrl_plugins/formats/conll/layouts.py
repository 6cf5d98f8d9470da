"""Which column holds what, and how to tell from a file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, tee
from pathlib import Path
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.conll.tables import Row, Table, read_tables

BLANKS = ("_", "-", "")
HEADER = "global.columns"
UP2_COLUMNS = ("UP:PRED", "UP:ARGHEADS", "UP:ARGSPANS")
_CONLLU_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_ROLE_AND_WORD = re.compile(r"[^:|]+:\d+(\|[^:|]+:\d+)*")


@dataclass(frozen=True)
class Layout:
    """
    Column indices. One column for each predicate follows `sense`, unless one column lists its
    `argument_heads`. A file with a header may lack any column but the words'.
    """

    name: str
    fits: Callable[[list[str]], bool]
    lemma: Optional[int]
    tag: Optional[int]
    head: Optional[int]
    relation: Optional[int]
    sense: int
    form: int = 1
    argument_heads: Optional[int] = None
    # The names of the columns, if they have any.
    header: tuple[str, ...] = ()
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
    return (
        len(cells) >= 10
        and _is_head(cells[6])
        and not re.fullmatch(r"Y|\d+", cells[8])
        and not any(map(_ROLE_AND_WORD.fullmatch, cells[11:12]))
    )


def _fits_up2(cells: list[str]) -> bool:
    return (
        len(cells) == 13
        and _fits_conllu(cells[:11])
        and (cells[11] in BLANKS or bool(_ROLE_AND_WORD.fullmatch(cells[11])))
        and (cells[10] not in BLANKS or set(cells[11:]) <= set(BLANKS))
    )


CONLL2009 = Layout("conll2009", _fits_conll2009, 3, 5, 9, 11, sense=13, fill=12)
CONLL2009_GOLD = replace(CONLL2009, lemma=2, tag=4, head=8, relation=10)
UP1 = Layout("up1", _fits_up1, 2, 4, 6, 7, sense=9, universal_tag=3, fill=8)
# Plain CoNLL-U is this layout with no labels.
UP1_ENGLISH = Layout(
    "up1_english", _fits_conllu, 2, 4, 6, 7, sense=10, universal_tag=3, predicate_mark="V"
)
UP2 = Layout(
    "up2", _fits_up2, 2, 4, 6, 7, sense=10, argument_heads=11, universal_tag=3,
    header=_CONLLU_COLUMNS + UP2_COLUMNS,
)  # fmt: skip
# Where a file fits several, the first wins. So UP 1.0 needs a predicate to tell it from CoNLL-U.
LAYOUTS = {layout.name: layout for layout in (CONLL2009, UP1_ENGLISH, UP1, UP2)}


def read_with_layout(path: str, name: Optional[str] = None) -> tuple[Layout, Iterator[Table]]:
    """Every row is checked against the layout, whether that was named or told from the file."""
    if name is not None and name not in LAYOUTS:
        raise InputError(f"layout is one of {', '.join(LAYOUTS)}, not {name!r}")
    tables = read_tables(path)
    # It may take the whole file to tell, and only a pipe cannot be read again.
    tables, ahead = (tables, read_tables(path)) if Path(path).is_file() else tee(tables)
    if (first := next(ahead, None)) is None:
        return UP1_ENGLISH, tables
    layout = _from_header(first) or (LAYOUTS[name] if name else _told(chain([first], ahead)))
    return layout, (_checked(table, layout) for table in tables)


def _from_header(table: Table) -> Optional[Layout]:
    """`None` with no header, or one that names only CoNLL-U's columns of a wider table."""
    names, (cells, place) = tuple((table.comment(HEADER) or "").split()), table.words[0]
    if "FORM" not in names and (names or len(cells) == 1 + len(UP2_COLUMNS)):
        raise InputError("a UP 2.0 file needs its text: give UP_FILE#UD_FILE", place)
    if not names or (names == _CONLLU_COLUMNS and len(cells) > len(names)):
        return None
    index = {name: column for column, name in enumerate(names)}
    if ("UP:PRED" in index) != ("UP:ARGHEADS" in index):
        raise InputError(f"{HEADER} must name both UP:PRED and UP:ARGHEADS, or neither", place)
    return Layout(
        f"{len(names)}-column",
        lambda row: len(row) == len(names),
        lemma=index.get("LEMMA"),
        tag=index.get("XPOS"),
        head=index.get("HEAD"),
        relation=index.get("DEPREL"),
        sense=index.get("UP:PRED", len(names)),
        form=index["FORM"],
        argument_heads=index.get("UP:ARGHEADS", len(names) + 1),
        header=names,
        universal_tag=index.get("UPOS"),
    )


def _told(tables: Iterator[Table]) -> Layout:
    """Where none fits, the one that fits longest gives the most helpful error."""
    possible = list(LAYOUTS.values())
    for table in tables:
        fitting = [layout for layout in possible if _reach(layout, table.words) == len(table.words)]
        if len(fitting) <= 1:
            return max(possible, key=lambda layout: _reach(layout, table.words))
        possible = fitting
    return possible[0]


def _reach(layout: Layout, rows: list[Row]) -> int:
    return next((index for index, row in enumerate(rows) if not layout.fits(row.cells)), len(rows))


def _checked(table: Table, layout: Layout) -> Table:
    if (index := _reach(layout, table.words)) < len(table.words):
        cells, place = table.words[index]
        raise InputError(f"these {len(cells)} columns do not fit the {layout.name} layout", place)
    return table
