"""Gives each head of the one-pass parser its hints, candidates and labels as arrays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import ClassVar, NamedTuple, Optional

import numpy

from fsrl_plugins.annotations import Frame, Task
from fsrl_plugins.dataset_readers.frame_roles import FrameRoles
from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.one_pass.targets import Targets, TaskInputs
from fsrl_plugins.ragged import lengths_of, spread, starts_of, table
from fsrl_plugins.text.aliases import Aliases
from fsrl_plugins.text.lexical_units import LexicalUnits
from fsrl_plugins.text.windows import Window, first_and_last


class Given(NamedTuple):
    """The targets that a window lists, numbered from 0. `TaskInputs` describes the arguments."""

    targets: list[tuple[int, int]]  # Each one's frame, and whether its roles are labelled.
    members: list[tuple[int, int]]  # A target and one of its words.
    arguments: list[tuple[int, ...]]


class TaskIndexer:
    task: ClassVar[Task]

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._ids = {name: index for index, name in enumerate(lexicon)}

    @cached_property
    def _index(self) -> LexicalUnits | Aliases:
        raise NotImplementedError

    def _frame_id(self, name: str, place: str) -> int:
        raise NotImplementedError

    def _role_id(self, frame: str, role: str, place: str) -> Optional[int]:
        raise NotImplementedError

    def given(self, window: Window, labelled: bool) -> Given:
        frames = window.frames[self.task] or ()
        return Given(
            [self._target(frame, window, labelled) for frame in frames],
            [(index, word) for index, one in enumerate(frames) for word in window.places_of(one)],
            list(self._arguments(frames, window)) if labelled else [],
        )

    def inputs(
        self,
        windows: Sequence[Window],
        lowered: list[str],
        given: Sequence[Optional[Given]],
        labelled: bool,
    ) -> TaskInputs:
        """For a batch, whose words are `lowered`."""
        lengths = lengths_of(window.words for window in windows)
        rows, places = spread(lengths)
        hints, matches = self._index.look_up(lowered, lengths.cumsum()[rows].tolist())
        first, stop, is_known, is_whole = table(map(self._outline, windows), 4)[rows].T
        # A labelled window is also parsed from nothing, to be scored.
        asked = (first <= places) & (places < stop) & (is_known == labelled)

        targets, members, arguments = zip(*(own or _NOTHING for own in given), strict=True)
        counts = lengths_of(targets)
        frames, has_labels = table(chain.from_iterable(targets), 2).T.copy()
        is_member = numpy.zeros((len(frames), lengths.max()), bool)
        is_member[*_renumbered(members, 2, counts).T] = True
        return TaskInputs(
            hints,
            matches,
            asked,
            Targets(spread(counts)[0], is_member, frames, numpy.ones(len(frames), numpy.float32)),
            has_labels == 1,
            asked & (is_whole == 1) if labelled else None,
            _renumbered(arguments, 5, counts),
        )

    def _outline(self, window: Window) -> tuple[int, int, bool, bool]:
        own, start = window.own, window.words.start
        is_known = window.frames[self.task] is not None
        return own.start - start, own.stop - start, is_known, window.sentence.all_targets

    def _target(self, frame: Frame, window: Window, labelled: bool) -> tuple[int, int]:
        place = window.sentence.place
        if frame.name is None and labelled:
            raise InputError("to train or score, each target needs a `frame`", place)
        name = PADDING if frame.name is None else self._frame_id(frame.name, place)
        return name, frame.arguments is not None

    def _arguments(self, frames: Sequence[Frame], window: Window) -> Iterator[tuple[int, ...]]:
        for target, frame in enumerate(frames):
            seen: Counter[int] = Counter()
            for argument in sorted(frame.arguments or (), key=lambda argument: argument.span):
                role = self._role_id(frame.name or "", argument.role, window.sentence.place)
                if role is not None:
                    edges = first_and_last(window.sentence, argument.span, window.words)
                    yield target, role, seen[role], *(edges or (PADDING, PADDING))
                    seen[role] += 1


class FrameTask(TaskIndexer):
    task = Task.FRAMES

    def __init__(self, lexicon: Lexicon, strict_roles: bool) -> None:
        super().__init__(lexicon)
        self._roles = FrameRoles(lexicon, strict_roles)

    @cached_property
    def _index(self) -> LexicalUnits:
        return LexicalUnits(self.lexicon)

    def _frame_id(self, name: str, place: str) -> int:
        return self._ids[self.lexicon.look_up(name, place).name]

    def _role_id(self, frame: str, role: str, place: str) -> Optional[int]:
        return self._roles.number(frame, role, place)


class PropBankTask(TaskIndexer):
    """Any sense of the form `rebook.01` may be given. One that is not listed has the last id."""

    task = Task.PROPBANK

    def __init__(self, lexicon: Lexicon, labels: Sequence[str]) -> None:
        super().__init__(lexicon)
        self._labels = {label: index for index, label in enumerate(labels)}

    @cached_property
    def _index(self) -> Aliases:
        return Aliases(self.lexicon)

    def _frame_id(self, name: str, place: str) -> int:
        if "." not in name:
            raise InputError(f"{name!r} is no PropBank sense, as sell.01 is", place)
        return self._ids.get(name, len(self._ids))

    def _role_id(self, frame: str, role: str, place: str) -> int:
        if role not in self._labels:
            raise InputError(f"{role!r} is no PropBank role, as ARG0 and ARGM-TMP are", place)
        return self._labels[role]


_NOTHING = Given([], [], [])


def _renumbered(tables: Sequence[Sequence], columns: int, counts: numpy.ndarray) -> numpy.ndarray:
    """The rows of tables whose first column is a target, which is now one of the batch."""
    rows = table(chain.from_iterable(tables), columns)
    rows[:, 0] += starts_of(counts).repeat(lengths_of(tables))
    return rows
