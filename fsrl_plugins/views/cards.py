"""What every view shows: a card for each passage, with a group of rows for each target."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Optional

from fsrl_plugins.annotations import Argument, Frame, Sentence, Span, Task
from fsrl_plugins.formats.passages import Passage
from fsrl_plugins.formats.written import source_of
from fsrl_plugins.metrics.verdicts import Filled, Kind, judge


class Row(NamedTuple):
    """One frame. Beside gold, `side` says whose it is, and the errors are named."""

    frame: Frame
    arguments: list[tuple[Argument, str]]
    side: str = ""
    error: str = ""

    @property
    def notes(self) -> list[str]:
        """What qualifies the target: "negated", "modal: may"."""
        source = source_of(self.frame)
        notes = ["negated"] if source.get("negated") is True else []
        return [*notes, f"modal: {source['modal']}"] if source.get("modal") else notes


class Card(NamedTuple):
    """A whole passage, or the `sentence` of it that is the `number`th."""

    passage: Sentence
    groups: list[list[Row]]
    sentence: Optional[Span] = None
    number: int = 1

    @property
    def text(self) -> str:
        return self.passage.text[slice(*self.sentence)] if self.sentence else self.passage.text

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.groups for row in rows]

    @property
    def heading(self) -> str:
        """The record's id, and which of its sentences this is."""
        if not isinstance(self.passage, Passage):
            return ""
        name, count = (self.passage.record or {}).get("id"), len(self.passage.sentences)
        parts = [] if name is None else [str(name)]
        return ", ".join(parts + [f"sentence {self.number} of {count}"] * (count > 1))


def plain(passage: Sentence) -> Card:
    rows = (Row(f, [(each, "") for each in f.arguments or ()]) for f in passage.frames or ())
    return Card(passage, [[row] for row in rows])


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
    return Card(passage, [groups[target] for target in sorted(groups)])


def by_sentence(card: Card) -> list[Card]:
    """A passage's card as one for each of its sentences."""
    if not isinstance(card.passage, Passage):
        return [card._replace(sentence=Span(0, len(card.text)))]
    spans = card.passage.sentences
    shares = [Card(card.passage, [], span, number) for number, span in enumerate(spans, start=1)]
    starts = [span.start for span in spans]
    for rows in card.groups:
        # A target may begin with the white space before its sentence, but never ends in the next.
        last = rows[0].frame.target[-1].end - 1
        shares[max(bisect_right(starts, last) - 1, 0)].groups.append(rows)
    return shares


def filtered(cards: Iterable[Card], frame: Optional[str], role: Optional[str]) -> Iterator[Card]:
    def is_wanted(row: Row) -> bool:
        roles = [argument.role for argument, _ in row.arguments]
        return frame in (None, row.frame.name) and role in (None, *roles)

    for card in cards:
        if kept := [rows for rows in card.groups if any(map(is_wanted, rows))]:
            yield card._replace(groups=kept)
