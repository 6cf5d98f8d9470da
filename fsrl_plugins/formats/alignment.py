"""Lines up two annotation files of the same text, whatever their formats."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from fsrl_plugins.annotations import Frame, Sentence, Span, join_adjacent
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import read_passages

Frames = tuple[Frame, ...]


def align(gold_path: str, system_path: str) -> Iterator[tuple[Frames, Frames]]:
    """
    The system's frames and the gold ones, in the gold file's offsets, for each annotated passage.

    The system's file may have all of the gold file's passages, or only the annotated ones.
    """
    golds, systems = read_passages(gold_path), read_passages(system_path)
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
            yield _moved_to(gold.text, system), gold.frames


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
