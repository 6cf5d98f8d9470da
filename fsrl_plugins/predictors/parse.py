"""What a predictor returns, and how it flattens."""

from collections.abc import Iterable, Iterator
from typing import Any

from fsrl_plugins.annotations import Grammar
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import joined
from fsrl_plugins.formats.records import Record, parse_record
from fsrl_plugins.formats.tasks import are_arcs
from fsrl_plugins.views import cards, html

_SPAN = ("text", "start", "end")


class Parse(dict[str, Any]):
    """An output record. It is a `dict` that displays itself in a notebook."""

    def _repr_html_(self) -> str | None:
        if "frames" not in self or not (sentences := parse_record(self)):
            return None
        passage = joined(sentences)
        return html.fragment(cards.plain(passage), are_arcs([passage]))


def to_rows(parses: Record | Iterable[Record | InputError]) -> Iterator[Record]:
    """
    One flat row for each argument, for `pandas.DataFrame`. A frame with no argument has one row
    whose `role` is `None`. `record` counts the inputs from 0, and a bad one has no row.
    """
    for number, parse in enumerate([parses] if isinstance(parses, dict) else parses):
        if isinstance(parse, InputError):
            continue
        for frame in parse.get("frames", ()):
            row = {
                "record": number,
                **({"id": parse["id"]} if "id" in parse else {}),
                "frame": frame["frame"],
                "frame_score": frame.get("score"),
                **{f"target_{key}": frame["target"][key] for key in _SPAN},
            }
            row |= {key: frame[key] for key in ("task", *Grammar._fields) if key in frame}
            for argument in frame.get("arguments") or [{}]:
                details = {key: argument[key] for key in ("core", "description") if key in argument}
                yield row | {key: argument.get(key) for key in ("role", *_SPAN, "score")} | details
