"""Writes predictions into the layout that the input had."""

from collections.abc import Iterable, Iterator

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.formats.propbank.tables import BLANK, LEMMA, SENSE, Table, read_tables


def rewrite_propbank(path: str, sentences: Iterable[Sentence]) -> Iterator[str]:
    """Each sentence of `path` as text, with its labels replaced and everything else kept."""
    remaining = iter(sentences)
    for table in read_tables(path):
        rows = [*map(" ".join, _rows(table, next(remaining))), ""] if table.rows else []
        yield "".join(f"{line}\n" for line in [*table.before, *rows])


def _rows(table: Table, sentence: Sentence) -> Iterator[list[str]]:
    frames = {sentence.word_range(frame.target[0])[0]: frame for frame in sentence.frames or ()}
    columns = [_column(sentence, frames[word], word) for word in sorted(frames)]
    old = table.role_columns
    for word, row in enumerate(table.rows):
        cells = [*row[: old.start], *(column[word] for column in columns), *row[old.stop :]]
        if word in frames:
            lemma, _, number = (name := frames[word].name or "").rpartition(".")
            if table.is_ontonotes:
                cells[LEMMA], cells[SENSE] = lemma, number
            elif cells[SENSE] != name:
                cells[LEMMA], cells[SENSE] = lemma.partition("_")[0], name
        elif cells[SENSE] != BLANK:
            cells[LEMMA] = cells[SENSE] = BLANK
        yield cells


def _column(sentence: Sentence, frame: Frame, predicate: int) -> list[str]:
    spans = [(sentence.word_range(each.span), each.role) for each in frame.arguments or ()]
    cells = ["*"] * len(sentence.words)
    # The shortest first, so that a span which holds another opens before it.
    for words, role in sorted([(range(predicate, predicate + 1), "V"), *spans], key=_length):
        cells[words[0]] = f"({role}{cells[words[0]]}"
        cells[words[-1]] += ")"
    return cells


def _length(span: tuple[range, str]) -> int:
    return len(span[0])
