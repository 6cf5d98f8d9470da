"""Writes predictions into the layout that the input had."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Optional

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats.conll.layouts import HEADER, UP2_COLUMNS, Layout, read_with_layout
from fsrl_plugins.formats.conll.tables import Row, Table, read_tables, split_pair
from fsrl_plugins.propositions import Proposition, propositions_of

_HEADER_LINE = re.compile(rf"\s*#\s*{HEADER}\s*=")
_NEVER_ANNOTATED = re.compile(r"\s*#\s*propbank\s*=\s*no-up")
# The Finnish PropBank keeps its senses in MISC, and its roles in DEPS.
_GOLD = re.compile(r"PBSENSE=|\d+:PBArg")


def rewrite_conll(path: str, sentences: Iterable[Sentence]) -> Iterator[str]:
    """Each sentence of `path` as text, with its labels replaced and everything else kept."""
    if (pair := split_pair(path)) is not None:
        for table, sentence in zip(read_tables(pair[0]), sentences, strict=True):
            yield _with_listed_roles(table, sentence, ("ID", *UP2_COLUMNS))
        return
    layout, tables = read_with_layout(path)
    for table, sentence in zip(tables, sentences, strict=True):
        if layout.argument_heads is not None:
            yield _with_listed_roles(table, sentence, layout.header)
        else:
            yield _with_role_columns(table, sentence, layout)


def _with_role_columns(table: Table, sentence: Sentence, layout: Layout) -> str:
    """The number of columns varies, so no header can name them."""
    labels = _label_cells(sentence, layout)
    by_id = {str(number): cells for number, cells in enumerate(labels, start=1)}
    blank = ["_"] * len(labels[0])
    return _text(
        table, sentence, None, lambda row: row[: layout.first_label] + by_id.get(row[0], blank)
    )


def _with_listed_roles(table: Table, sentence: Sentence, old: tuple[str, ...]) -> str:
    """UP:ARGSPANS is left blank, since only heads are predicted."""
    labels = {
        str(predicate + 1): {"UP:PRED": sense or "_", "UP:ARGHEADS": _listed(roles)}
        for predicate, sense, roles in propositions_of(sentence)
    }
    header = old if "UP:PRED" in old else old + UP2_COLUMNS

    def relabelled(row: list[str]) -> list[str]:
        kept = {name: cell for name, cell in zip(old, row, strict=False) if name not in UP2_COLUMNS}
        return [(kept | labels.get(row[0], {})).get(name, "_") for name in header]

    return _text(table, sentence, header, relabelled)


def _listed(roles: dict[int, str]) -> str:
    heads = [f"{role}:{word + 1}" for word, cell in roles.items() for role in cell.split("|")]
    return "|".join(heads) or "_"


def _text(
    table: Table,
    sentence: Sentence,
    header: Optional[tuple[str, ...]],
    relabelled: Callable[[list[str]], list[str]],
) -> str:
    lines = []
    for line in table.lines:
        if isinstance(line, Row):
            lines.append("\t".join(map(_without_gold, relabelled(line.cells))))
        elif _HEADER_LINE.match(line):
            lines += [f"# {HEADER} = {' '.join(header)}"] if header else []
        elif sentence.frames is None or not _NEVER_ANNOTATED.match(line):
            lines.append(line)
    return "".join(f"{line}\n" for line in [*lines, "", *table.afterword])


def _without_gold(cell: str) -> str:
    if "PB" not in cell:
        return cell
    return "|".join(part for part in cell.split("|") if not _GOLD.match(part)) or "_"


def _label_cells(sentence: Sentence, layout: Layout) -> list[list[str]]:
    if sentence.frames is None:  # Blank cells would say that it has no predicate.
        return [[] for _ in sentence.words]
    propositions = propositions_of(sentence)
    senses = {each.predicate: each.sense or "_" for each in propositions}

    def role(proposition: Proposition, word: int) -> str:
        mark = layout.predicate_mark if word == proposition.predicate else None
        return proposition.roles.get(word, mark or "_")

    return [
        ([] if layout.fill is None else ["Y" if word in senses else "_"])
        + [senses.get(word, "_")]
        + [role(proposition, word) for proposition in propositions]
        for word in range(len(sentence.words))
    ]
