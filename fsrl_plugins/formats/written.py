"""
Ties frames to the JSON that they were read from. Models and metrics ignore a file's scores and
other keys; whatever shows a file, or writes it again, needs them.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Optional

from fsrl_plugins.annotations import Frame, Span
from fsrl_plugins.formats.records import Record
from fsrl_plugins.text.finding import find_once


@dataclass(frozen=True, slots=True)
class WrittenFrame(Frame):
    """`text` is the one that `source` has spans of."""

    source: Record = field(default_factory=dict, compare=False)
    text: str = field(default="", compare=False, repr=False)


def with_sources(frames: Iterable[Frame], record: Record, text: str) -> tuple[Frame, ...]:
    """`frames` are those that `parse_record` found in `record`."""
    listed = defaultdict(list)
    for source in record.get("frames") or ():
        listed[min(_starts(source["target"], text))].append(source)
    for source in record.get("targets") or ():
        listed[min(_starts(source, text))].append(source)

    def take_source(frame: Frame) -> Record:
        sources = listed[frame.target[0].start]
        same = (i for i, each in enumerate(sources) if each.get("frame") in (frame.name, None))
        return {} if (index := next(same, None)) is None else sources.pop(index)

    return tuple(
        WrittenFrame(f.target, f.name, f.arguments, task=f.task, source=take_source(f), text=text)
        for f in frames
    )


def source_of(frame: Frame) -> Record:
    return frame.source if isinstance(frame, WrittenFrame) else {}


def argument_sources(frame: Frame) -> list[Record]:
    """One for each of the frame's arguments."""
    if not isinstance(frame, WrittenFrame) or not frame.arguments:
        return [{} for _ in frame.arguments or ()]
    by_start = {
        (each["role"], start): each
        for each in frame.source.get("arguments") or ()
        for start in _starts(each, frame.text)
    }
    return [by_start.get((each.role, each.span.start), {}) for each in frame.arguments]


def score_of(source: Record) -> Optional[float]:
    """`None` unless it is a probability."""
    score = source.get("score")
    return score if isinstance(score, int | float) and 0 <= score <= 1 else None


def offsets_of(span: Record, text: str) -> Span:
    """Of a span that `parse_record` has accepted."""
    if "start" in span:
        return Span(int(span["start"]), int(span["end"]))
    return find_once(span["text"], text)


def _starts(span: Record, text: str) -> list[int]:
    return [offsets_of(piece, text).start for piece in span.get("pieces") or [span]]
