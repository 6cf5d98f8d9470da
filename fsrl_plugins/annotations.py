"""What every layer shares. Offsets count characters of `Sentence.text`, end exclusive."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple, Optional


class Task(StrEnum):
    """A kind of annotation. Each is scored and drawn in its own way."""

    FRAMES = "frames"
    PROPBANK = "propbank"
    DEPENDENCY = "dependency"


class Span(NamedTuple):
    start: int
    end: int


# Short texts use the same few spans again and again. Each new one is work for the collector.
shared_span = lru_cache(maxsize=2**14)(Span)


@dataclass(frozen=True, slots=True)
class Argument:
    """One span of one role. A role with two spans is two arguments."""

    role: str
    span: Span
    score: float = 1.0
    core: Optional[bool] = None
    description: Optional[str] = None


class Grammar(NamedTuple):
    """A target's dictionary form and universal tag, and what qualifies it."""

    lemma: str
    pos: str
    negated: bool
    modal: Optional[str]


@dataclass(frozen=True, slots=True)
class Frame:
    """
    A target, with what is known of it. In PropBank, `name` is the predicate's sense.

    `target` has several pieces where it is discontinuous. `arguments` is `None` where the roles
    are unlabelled, and empty where there are none.
    """

    target: tuple[Span, ...]
    name: Optional[str] = None
    arguments: Optional[tuple[Argument, ...]] = None
    score: float = 1.0
    task: Optional[Task] = None
    grammar: Optional[Grammar] = None


@dataclass(frozen=True, slots=True)
class Syntax:
    """One entry for each word. Heads count from 1, and the root's is 0."""

    lemmas: Optional[tuple[str, ...]] = None
    tags: Optional[tuple[str, ...]] = None
    universal_tags: Optional[tuple[str, ...]] = None
    heads: Optional[tuple[int, ...]] = None
    relations: Optional[tuple[str, ...]] = None


@dataclass(frozen=True, slots=True)
class Sentence:
    """
    The `words` of one sentence. `text` is the user's whole string, so it may be a document.

    `frames` is `None` where the targets are not known. An exemplar labels one target among many,
    so it lacks `all_targets`. `task` is what its file's format holds, for the frames that name
    none. `place` is for error messages.
    """

    text: str
    words: tuple[Span, ...]
    frames: Optional[tuple[Frame, ...]] = None
    syntax: Syntax = Syntax()
    place: str = field(default="", compare=False)
    all_targets: bool = True
    task: Optional[Task] = None

    def frames_of(self, task: Task, default: Task) -> Optional[tuple[Frame, ...]]:
        """`None` where that task's targets are not known. Frames of no task are the `default`'s."""
        unmarked = self.task or default
        own = tuple(frame for frame in self.frames or () if (frame.task or unmarked) is task)
        return own if own or (self.frames == () and unmarked is task) else None

    def with_frames(self, frames: Optional[tuple[Frame, ...]]) -> "Sentence":
        """Several times as quick as `replace`."""
        rest = self.syntax, self.place, self.all_targets, self.task
        return Sentence(self.text, self.words, frames, *rest)

    @property
    def tokens(self) -> list[str]:
        return [self.text[start:end] for start, end in self.words]

    def word_range(self, span: Span) -> range:
        """The indices of the words that `span` touches."""
        return range(
            bisect_right(self.words, span.start, key=attrgetter("end")),
            bisect_left(self.words, span.end, key=attrgetter("start")),
        )

    def span_of(self, first_word: int, last_word: int) -> Span:
        return Span(self.words[first_word].start, self.words[last_word].end)

    def snap(self, span: Span) -> Optional[Span]:
        """`span` moved to the edges of the words that it touches, if it touches any."""
        touched = self.word_range(span)
        return self.span_of(touched[0], touched[-1]) if touched else None


def join_adjacent(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sorts the pieces of a target, and joins those with only white space between them."""
    pieces: list[Span] = []
    for span in sorted(spans):
        if pieces and not text[pieces[-1].end : span.start].strip():
            pieces[-1] = Span(pieces[-1].start, max(pieces[-1].end, span.end))
        else:
            pieces.append(span)
    return tuple(pieces)
