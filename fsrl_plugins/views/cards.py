"""What every view shows: a card for each passage, with a group of rows for each target."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Optional

from fsrl_plugins.annotations import Argument, Frame, Sentence, Task
from fsrl_plugins.metrics.verdicts import Filled, Kind, judge


class Row(NamedTuple):
    """One frame. Beside gold, `side` says whose it is, and the errors are named."""

    frame: Frame
    arguments: list[tuple[Argument, str]]
    side: str = ""
    error: str = ""

    @property
    def has_error(self) -> bool:
        return bool(self.error) or any(error for _, error in self.arguments)


class Card(NamedTuple):
    text: str
    groups: list[list[Row]]


def plain(passage: Sentence) -> Card:
    rows = (Row(f, [(each, "") for each in f.arguments or ()]) for f in passage.frames or ())
    return Card(passage.text, [[row] for row in rows])


def compared(passage: Sentence, predicted: tuple[Frame, ...], task: Task) -> Card:
    gold = passage.frames or ()
    errors = {
        (side, filled): kind.replace("_", " ")
        for kind, *both in judge(predicted, gold, task)
        for side, filled in zip(("predicted", "gold"), both, strict=True)
        if kind is not Kind.CORRECT
    }
    groups = defaultdict(list)
    for side, frames, others, alone in (
        ("gold", gold, predicted, "missed target"),
        ("predicted", predicted, gold, "spurious target"),
    ):
        names = defaultdict(set)
        for other in others:
            names[other.target].add(other.name)
        for frame in frames:
            wrong = "wrong frame" if names[frame.target] else alone
            marked = [(a, errors.get((side, Filled(frame, a)), "")) for a in frame.arguments or ()]
            error = "" if frame.name in names[frame.target] else wrong
            groups[frame.target].append(Row(frame, marked, side, error))
    return Card(passage.text, [groups[target] for target in sorted(groups)])


def filtered(cards: Iterable[Card], frame: Optional[str], role: Optional[str]) -> Iterator[Card]:
    def is_wanted(row: Row) -> bool:
        roles = [argument.role for argument, _ in row.arguments]
        return frame in (None, row.frame.name) and role in (None, *roles)

    for text, groups in cards:
        if kept := [rows for rows in groups if any(map(is_wanted, rows))]:
            yield Card(text, kept)
