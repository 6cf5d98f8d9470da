"""Writes predictions into the layout that the input had."""

from collections.abc import Iterable, Iterator

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats.conll.layouts import Layout, read_with_layout
from fsrl_plugins.formats.conll.tables import Row, Table, read_tables, split_pair
from fsrl_plugins.propositions import Proposition, propositions_of


def rewrite_conll(path: str, sentences: Iterable[Sentence]) -> Iterator[str]:
    """Each sentence of `path` as text, with its labels replaced and everything else kept."""
    if (pair := split_pair(path)) is not None:
        for table, sentence in zip(read_tables(pair[0]), sentences, strict=True):
            yield _text(table, 1, _stand_off_cells(sentence), width=3)
        return
    layout, tables = read_with_layout(path)
    for table, sentence in zip(tables, sentences, strict=True):
        cells = _label_cells(sentence, layout)
        yield _text(table, layout.first_label, cells, width=len(cells[0]))


def _text(table: Table, first_label: int, labels: list[list[str]], width: int) -> str:
    by_id = {str(number): cells for number, cells in enumerate(labels, start=1)}
    lines = [
        "\t".join(line.cells[:first_label] + by_id.get(line.cells[0], ["_"] * width))
        if isinstance(line, Row)
        else line
        for line in table.lines
    ]
    return "".join(f"{line}\n" for line in [*lines, "", *table.afterword])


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


def _stand_off_cells(sentence: Sentence) -> list[list[str]]:
    """UP:ARGSPANS is left blank, since only heads are predicted."""
    cells = [["_"] * 3 for _ in sentence.words]
    for predicate, sense, roles in propositions_of(sentence):
        heads = [f"{role}:{word + 1}" for word, cell in roles.items() for role in cell.split("|")]
        cells[predicate][:2] = sense or "_", "|".join(heads) or "_"
    return cells
