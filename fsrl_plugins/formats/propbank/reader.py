"""Tables to annotations."""

import re
from collections.abc import Iterator
from typing import Optional

from fsrl_plugins.annotations import Argument, Frame, Sentence, Span, Syntax, Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.propbank.tables import (
    BLANK,
    LEMMA,
    SENSE,
    TAG,
    TREE,
    WORD,
    Table,
    read_tables,
)
from fsrl_plugins.formats.propbank.tags import universal_tags
from fsrl_plugins.text.splitting import spans_of_joined

_CELL = re.compile(r"((?:\([^()*]+)*)\*(\)*)")
# They mark the predicate and its particle, which are no arguments.
_PREDICATE_MARKS = ("V", "C-V")


def read_propbank(path: str) -> Iterator[Sentence]:
    """A sentence's text is its words, joined by spaces. A target is the row with a role set."""
    return (_sentence(table) for table in read_tables(path) if table.rows)


def _sentence(table: Table) -> Sentence:
    forms, tags, senses = table.column(WORD), table.column(TAG), _senses(table)
    words = spans_of_joined(forms)
    predicates = [index for index, sense in enumerate(senses) if sense]
    if len(predicates) != len(columns := table.role_columns):
        cause = f"the sentence has {len(predicates)} predicates but {len(columns)} role columns"
        raise InputError(cause, table.places[0])
    frames = tuple(
        Frame((words[predicate],), senses[predicate], _arguments(table, column, words))
        for predicate, column in zip(predicates, columns, strict=True)
    )
    universal = universal_tags(forms, tags, table.column(TREE), senses)
    syntax = Syntax(tags=tuple(tags), universal_tags=universal) if universal else Syntax()
    return Sentence(" ".join(forms), words, frames, syntax, table.places[0], task=Task.PROPBANK)


def _senses(table: Table) -> list[Optional[str]]:
    is_split = table.is_ontonotes
    return [
        None if sense == BLANK else f"{lemma}.{sense}" if is_split else sense
        for lemma, sense in zip(table.column(LEMMA), table.column(SENSE), strict=True)
    ]


def _arguments(table: Table, column: int, words: tuple[Span, ...]) -> tuple[Argument, ...]:
    arguments = []
    opened: list[tuple[str, int]] = []
    for index, cell in enumerate(table.column(column)):
        if cell == "*":
            continue
        if (parts := _CELL.fullmatch(cell)) is None:
            raise InputError(f"{cell[:20]!r} is no role cell, as (ARG0* is", table.places[index])
        opened += [(role, index) for role in parts[1].split("(")[1:]]
        for _ in parts[2]:
            if not opened:
                raise InputError(f"column {column + 1} closes no open span", table.places[index])
            role, first = opened.pop()
            if role not in _PREDICATE_MARKS:
                arguments.append(Argument(role, Span(words[first].start, words[index].end)))
    if opened:
        role, first = opened[0]
        raise InputError(f"{role} in column {column + 1} is never closed", table.places[first])
    return tuple(sorted(arguments, key=lambda argument: argument.span))
