"""Lines up two annotation files of the same text, whatever their formats."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fsrl_plugins.annotations import Frame, Sentence, Span, join_adjacent
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import read_passages

Frames = tuple[Frame, ...]


class Pair(NamedTuple):
    """A gold passage, and a system's frames in its offsets."""

    passage: Sentence
    predicted: Frames


def align(gold_path: str, system_paths: Sequence[str]) -> list[list[Pair]]:
    """
    For each system, a pair for each annotated passage. A system's file may have all of the gold
    file's passages, or only the annotated ones.
    """
    golds = read_passages(gold_path)
    return [list(_pairs(golds, gold_path, path)) for path in system_paths]


def _pairs(golds: list[Sentence], gold_path: str, system_path: str) -> Iterator[Pair]:
    systems = read_passages(system_path)
    annotated = [gold for gold in golds if gold.frames is not None]
    if not annotated:
        raise InputError("has no annotated sentence", gold_path)
    if len(systems) != len(golds):
        golds = annotated
    for gold, system in zip(golds, systems, strict=False):
        if "".join(gold.text.split()) != "".join(system.text.split()):
            raise InputError(f"its text differs from that at {gold.place}", system.place)
    if len(systems) != len(golds):
        raise InputError(f"has {len(systems)} sentences, and {gold_path} {len(golds)}", system_path)
    for gold, system in zip(golds, systems, strict=True):
        if gold.frames is not None:
            yield Pair(gold, _moved_to(gold.text, system))


def _moved_to(text: str, passage: Sentence) -> Frames:
    """The passage's frames as offsets into `text`, which differs at most in white space."""
    if passage.text == text:
        return passage.frames or ()
    own, other = ([i for i, c in enumerate(t) if not c.isspace()] for t in (passage.text, text))

    def move(span: Span) -> Span:
        first, last = bisect_left(own, span.start), bisect_left(own, span.end) - 1
        return Span(other[min(first, len(other) - 1)], other[last] + 1)

    return tuple(
        replace(
            frame,
            target=join_adjacent(text, map(move, frame.target)),
            arguments=tuple(replace(each, span=move(each.span)) for each in frame.arguments or ()),
        )
        for frame in passage.frames or ()
    )
