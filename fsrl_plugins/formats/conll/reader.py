"""Tables to annotations."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Optional

from fsrl_plugins.annotations import Argument, Frame, Sentence, Span, Syntax, Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.conll.layouts import (
    BLANKS,
    CONLL2009,
    CONLL2009_GOLD,
    UP1_ENGLISH,
    Layout,
    read_with_layout,
)
from fsrl_plugins.formats.conll.tables import Table, read_tables, split_pair
from fsrl_plugins.text.splitting import spans_of_joined
from fsrl_plugins.trees import depths

NO_LABEL_COLUMNS = (
    "has no annotated sentence: senses and roles must be in columns of their own, after the "
    "tree's, and any in DEPS or MISC are not read"
)


def read_conll(
    path: str, layout: Optional[str] = None, gold_syntax: bool = False, labels: bool = True
) -> Iterator[Sentence]:
    """
    Reads one file, or `UP_FILE#UD_FILE`. A sentence's text is its words, joined by spaces.

    `frames` is `None` where a sentence was never annotated, and everywhere without `labels`.
    `gold_syntax` chooses between the two sets of columns that CoNLL-2009 has.
    """
    if (pair := split_pair(path)) is not None:
        yield from _read_stand_off(*pair, labels)
        return
    columns, tables = read_with_layout(path, layout)
    if gold_syntax and columns is CONLL2009:
        columns = CONLL2009_GOLD
    for table in tables:
        sentence = _unlabelled(table, columns)
        yield (
            replace(sentence, frames=_frames(table, columns, sentence.words))
            if labels
            else sentence
        )


def _unlabelled(table: Table, layout: Layout) -> Sentence:
    def column(index: Optional[int]) -> Optional[tuple[str, ...]]:
        cells = () if index is None else tuple(table.column(index))
        return None if set(cells) <= {"_"} else cells

    forms = table.column(layout.form)
    syntax = Syntax(
        lemmas=column(layout.lemma),
        tags=column(layout.tag),
        universal_tags=column(layout.universal_tag),
        heads=_heads(table, layout.head),
        relations=column(layout.relation),
    )
    words, place = spans_of_joined(forms), table.words[0].place
    return Sentence(" ".join(forms), words, None, syntax, place, task=Task.DEPENDENCY)


def _heads(table: Table, index: Optional[int]) -> Optional[tuple[int, ...]]:
    """`None` where they are blank, or only fill the column: all alike, or each its own word."""
    cells = [] if index is None else table.column(index)
    is_filler = (len(set(cells)) == 1 and cells[0] in ("-1", "1")) or cells == table.column(0)
    if is_filler or set(cells) <= set(BLANKS):
        return None
    for cell, row in zip(cells, table.words, strict=True):
        if cell in BLANKS:
            raise InputError("this word has no head, though others in its sentence do", row.place)
        if not _is_number_up_to(cell, len(cells)):
            cause = f"head {cell[:20]} is outside a sentence of {len(cells)} words"
            raise InputError(cause, row.place)
    heads = tuple(map(int, cells))
    for depth, row in zip(depths(heads), table.words, strict=True):
        if depth < 0:
            raise InputError("this word's heads run in a cycle, not to the root", row.place)
    return heads


def _is_number_up_to(cell: str, most: int) -> bool:
    return cell.isdecimal() and len(cell) < 10 and int(cell) <= most


def _frames(table: Table, layout: Layout, words: tuple[Span, ...]) -> Optional[tuple[Frame, ...]]:
    width = len(table.words[0].cells)
    if width <= layout.first_label or table.comment("propbank") == "no-up":
        return None
    if layout.argument_heads is not None:
        return _listed_frames(table, words, layout.sense, layout.argument_heads)
    senses = table.column(layout.sense)
    fills = ["_"] * len(words) if layout.fill is None else table.column(layout.fill)
    predicates = [i for i, sense in enumerate(senses) if sense not in BLANKS or fills[i] == "Y"]
    columns = [table.column(index) for index in range(layout.sense + 1, width)]
    while len(columns) > len(predicates) and set(columns[-1]) <= set(BLANKS):
        columns.pop()
    # The shared task's input files mark predicates, and have no senses or roles.
    if not columns and set(senses) <= set(BLANKS):
        return tuple(Frame((words[predicate],)) for predicate in predicates)
    if len(columns) != len(predicates):
        cause = f"the sentence has {len(predicates)} predicates but {len(columns)} role columns"
        raise InputError(cause, table.words[0].place)
    return tuple(
        Frame(
            (words[predicate],),
            None if senses[predicate] in BLANKS else senses[predicate],
            _arguments(
                (role, word)
                for cell, word in zip(column, words, strict=True)
                if cell not in BLANKS
                for role in cell.split("|")
                if role != layout.predicate_mark
            ),
        )
        for predicate, column in zip(predicates, columns, strict=True)
    )


def _arguments(pairs: Iterable[tuple[str, Span]]) -> tuple[Argument, ...]:
    distinct = dict.fromkeys(Argument(role, span) for role, span in pairs)
    return tuple(sorted(distinct, key=lambda argument: argument.span))


def _read_stand_off(up_path: str, ud_path: str, labels: bool) -> Iterator[Sentence]:
    layout, trees = read_with_layout(ud_path, UP1_ENGLISH.name)
    by_id = {tree.comment("sent_id"): tree for tree in trees}
    for table in read_tables(up_path):
        cells, place = table.words[0]
        if len(cells) != 4:
            raise InputError(f"UP 2.0 has 4 columns, not {len(cells)}", place)
        name = table.comment("sent_id")
        if name is None or name not in by_id:
            raise InputError(f"{ud_path} has no sentence with sent_id {name}", place)
        sentence = _unlabelled(by_id[name], layout)
        if len(sentence.words) != len(table.words):
            cause = f"{len(table.words)} words, but {len(sentence.words)} at {sentence.place}"
            raise InputError(cause, place)
        yield (
            replace(sentence, frames=_listed_frames(table, sentence.words, 1, 2))
            if labels
            else sentence
        )


def _listed_frames(
    table: Table, words: tuple[Span, ...], sense: int, heads: int
) -> tuple[Frame, ...]:
    frames = []
    for (cells, place), word in zip(table.words, words, strict=True):
        if cells[sense] in BLANKS:
            continue
        pairs = []
        for entry in () if cells[heads] in BLANKS else cells[heads].split("|"):
            role, _, head = entry.rpartition(":")
            if not role or not _is_number_up_to(head, len(words)) or not int(head):
                raise InputError(
                    f"{entry[:30]!r} is not ROLE:WORD for a word of this sentence", place
                )
            pairs.append((role, words[int(head) - 1]))
        frames.append(Frame((word,), cells[sense], _arguments(pairs)))
    return tuple(frames)
