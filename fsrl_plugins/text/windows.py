"""Cuts a sentence that is too long to encode at once into windows that overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate
from typing import Optional

from fsrl_plugins.annotations import Frame, Sentence, Span, Syntax, Task


@dataclass(slots=True)
class Window:
    """
    The `words` of a sentence that are encoded together. It answers for the targets that start in
    `own`, and the other words are context. `frames` is what each task knows of those targets.
    """

    sentence: Sentence
    words: range
    own: range
    frames: dict[Task, Optional[tuple[Frame, ...]]]
    lowered: Sequence[str]

    def places_of(self, frame: Frame) -> tuple[int, ...]:
        """Which of `words` the target has, counting from the window's start."""
        touched = {word for piece in frame.target for word in self.sentence.word_range(piece)}
        return tuple(word - self.words.start for word in sorted(touched) if word in self.words)


def windows_of(
    sentence: Sentence,
    frames: dict[Task, Optional[tuple[Frame, ...]]],
    lowered: Sequence[str],
    sizes: Sequence[int],
    room: int,
) -> list[Window]:
    cuts = list(cut_into_windows(sizes, room))
    owned = [own for _, own in cuts]
    shares = zip(*(share_frames(sentence, own, owned) for own in frames.values()), strict=True)
    return [
        Window(
            sentence,
            seen,
            own,
            dict(zip(frames, share, strict=True)),
            lowered[seen.start : seen.stop],
        )
        for (seen, own), share in zip(cuts, shares, strict=True)
    ]


def first_and_last(sentence: Sentence, span: Span, window: range) -> Optional[tuple[int, int]]:
    """Which words of the window a span runs from and to, if it lies inside."""
    words = sentence.word_range(span)
    if not words or words[0] not in window or words[-1] not in window:
        return None
    return words[0] - window.start, words[-1] - window.start


def share_frames(
    sentence: Sentence, frames: Optional[Sequence[Frame]], owned: Sequence[range]
) -> list[Optional[tuple[Frame, ...]]]:
    """The frames whose targets start in each of the ranges, which cover the sentence in order."""
    if frames is None:
        return [None] * len(owned)
    stops = [own.stop for own in owned]
    shares: list[list[Frame]] = [[] for _ in owned]
    for frame in frames:
        shares[bisect_right(stops, sentence.word_range(frame.target[0]).start)].append(frame)
    return list(map(tuple, shares))


def part_of(sentence: Sentence, words: range) -> Sentence:
    """Some of a sentence's words, with their syntax. One whose head is left out becomes a root."""
    cut = slice(words.start, words.stop)
    columns = {field.name: getattr(sentence.syntax, field.name) for field in fields(Syntax)}
    columns = {name: column and column[cut] for name, column in columns.items()}
    if columns["heads"]:
        columns["heads"] = tuple(h - words.start if h - 1 in words else 0 for h in columns["heads"])
    return replace(sentence, words=sentence.words[cut], syntax=Syntax(**columns))


def cut_into_windows(sizes: Sequence[int], room: int) -> Iterator[tuple[range, range]]:
    """
    The `words` and `own` of each window, for words of these sizes. Each word is owned once, and
    has up to a quarter of `room` as context on either side. No word may be larger than `room`.
    """
    offsets = [0, *accumulate(sizes)]
    start = 0
    while start < len(sizes):
        before = min(room // 4, room - sizes[start])
        first = bisect_left(offsets, offsets[start] - before)
        last = bisect_right(offsets, offsets[first] + room) - 1
        stop = last
        if last < len(sizes):
            stop = max(bisect_right(offsets, offsets[last] - room // 4) - 1, start + 1)
        yield range(first, last), range(start, stop)
        start = stop
