"""Flattens output records to one row for each argument."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter

from fsrl_plugins.annotations import Grammar
from fsrl_plugins.formats.records import Record, text_key
from fsrl_plugins.formats.tables.columns import clear_of

_SPAN = ("text", "start", "end")
# Only some models give these.
_OF_SOME_FRAMES = ("task", *Grammar._fields)
_OF_SOME_ARGUMENTS = ("core", "description")
# All but `record` and the input's own, which come first.
COLUMNS = (
    *("sentence", "sentence_start", "frame", "frame_score"),
    *(f"target_{key}" for key in _SPAN),
    *_OF_SOME_FRAMES,
    *("role", *_SPAN, "score"),
    *_OF_SOME_ARGUMENTS,
)
_RESERVED = frozenset({"record", *COLUMNS, "error", "other_keys"})


def other_keys(record: Record) -> list[str]:
    """The keys that are the user's own, in an input record or an output."""
    ours = {"sentence", "tokens", "targets", "frames", "all_targets"}
    if "sentence" not in record and "tokens" not in record:
        ours |= {"text", "sentences"}
    return [key for key in record if key not in ours]


def column_names(keys: list[str]) -> dict[str, str]:
    """The column of each of the user's own keys."""
    return dict(zip(keys, clear_of(_RESERVED, keys), strict=True))


def argument_rows(record: Record) -> Iterator[Record]:
    """`COLUMNS` for each argument. A frame with none has one row, whose `role` is `None`."""
    for frame in record.get("frames", ()):
        row = _sentence_of(frame["target"], record) | {
            "frame": frame["frame"],
            "frame_score": frame.get("score"),
            **{f"target_{key}": frame["target"][key] for key in _SPAN},
            **{key: frame[key] for key in _OF_SOME_FRAMES if key in frame},
        }
        for argument in frame.get("arguments") or [{}]:
            details = {key: argument[key] for key in _OF_SOME_ARGUMENTS if key in argument}
            yield row | {key: argument.get(key) for key in ("role", *_SPAN, "score")} | details


def whole_text(record: Record) -> Record:
    """The `sentence` columns for all of a record's text."""
    if not record.keys() & {"sentence", "tokens", "text"}:
        return {"sentence": None, "sentence_start": None}
    key = text_key(record)
    text = " ".join(record[key]) if key == "tokens" else record[key]
    return {"sentence": text, "sentence_start": 0}


def _sentence_of(target: Record, record: Record) -> Record:
    whole, spans = whole_text(record), record.get("sentences")
    if not spans or whole["sentence"] is None or text_key(record) != "text":
        return whole
    span = spans[max(bisect_right(spans, target["start"], key=itemgetter("start")) - 1, 0)]
    start, end = span["start"], span["end"]
    return {"sentence": whole["sentence"][start:end], "sentence_start": start}
