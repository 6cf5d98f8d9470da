"""Sorts a system's arguments into the right ones and the kinds of error."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple, Optional

from fsrl_plugins.annotations import Argument, Frame, Task


class Kind(StrEnum):
    CORRECT = "correct"
    WRONG_ROLE = "wrong_role"
    WRONG_BOUNDARY = "wrong_boundary"
    MISSED = "missed"
    SPURIOUS = "spurious"


class Filled(NamedTuple):
    frame: Frame
    argument: Argument


class Verdict(NamedTuple):
    kind: Kind
    predicted: Optional[Filled]
    gold: Optional[Filled]


def judge(predicted: Iterable[Frame], gold: Iterable[Frame], task: Task) -> list[Verdict]:
    """
    Pairs the arguments of one target and frame: exact matches, then those with the same span, then
    those with the same role that overlap. A PropBank sense does not matter, and in dependency SRL
    the same role on any other word is a wrong boundary.
    """
    tests: dict[Kind, Callable[[Argument, Argument], bool]] = {
        Kind.CORRECT: lambda a, b: a.span == b.span and a.role == b.role,
        Kind.WRONG_ROLE: lambda a, b: a.span == b.span,
        Kind.WRONG_BOUNDARY: lambda a, b: (
            a.role == b.role
            and (
                task is Task.DEPENDENCY or (a.span.start < b.span.end and b.span.start < a.span.end)
            )
        ),
    }
    groups: dict[tuple, tuple[list[Filled], list[Filled]]] = defaultdict(lambda: ([], []))
    for side, frames in enumerate((predicted, gold)):
        for frame in frames:
            key = frame.target, frame.name if task is Task.FRAMES else None
            groups[key][side].extend(Filled(frame, each) for each in frame.arguments or ())

    verdicts = []
    for found, wanted in groups.values():
        for kind, test in tests.items():
            for one in list(found):
                match = next((each for each in wanted if test(one.argument, each.argument)), None)
                if match is not None:
                    found.remove(one)
                    wanted.remove(match)
                    verdicts.append(Verdict(kind, one, match))
        verdicts += (Verdict(Kind.SPURIOUS, one, None) for one in found)
        verdicts += (Verdict(Kind.MISSED, None, one) for one in wanted)
    return verdicts
