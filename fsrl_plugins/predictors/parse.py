"""What a predictor returns, and how it flattens."""

from collections.abc import Iterable, Iterator
from typing import Any

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import joined
from fsrl_plugins.formats.records import Record, parse_record
from fsrl_plugins.formats.tables.rows import argument_rows, column_names, other_keys
from fsrl_plugins.formats.tasks import are_arcs
from fsrl_plugins.views import cards, html


class Parse(dict[str, Any]):
    """An output record. It is a `dict` that displays itself in a notebook."""

    def _repr_html_(self) -> str | None:
        if "frames" not in self or not (sentences := parse_record(self)):
            return None
        passage = joined(sentences)
        return html.fragment(cards.plain(passage), are_arcs([passage]))


def to_rows(parses: Record | Iterable[Record | InputError]) -> Iterator[Record]:
    """
    One flat row for each argument, with its sentence and the input's other keys, for
    `pandas.DataFrame`. A frame with no argument has one row whose `role` is `None`. `record`
    counts the inputs from 0, and one that is bad or has no frame has no row.
    """
    for number, parse in enumerate([parses] if isinstance(parses, dict) else parses):
        if not isinstance(parse, InputError):
            others = {name: parse[key] for key, name in column_names(other_keys(parse)).items()}
            yield from ({"record": number} | others | row for row in argument_rows(parse))
