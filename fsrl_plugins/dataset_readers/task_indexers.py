"""Gives each head of the one-pass parser its hints, candidates and labels as arrays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import ClassVar, Optional

import numpy

from fsrl_plugins.annotations import Frame, Task
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.frame_roles import FrameRoles
from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.modules import PADDING
from fsrl_plugins.text.aliases import Aliases
from fsrl_plugins.text.lexical_units import LexicalUnits
from fsrl_plugins.text.windows import Window, first_and_last


class TaskIndexer:
    """Its field holds a `TaskInputs`."""

    task: ClassVar[Task]
    match_columns: ClassVar[int]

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

    def __call__(self, window: Window, labelled: bool) -> ArraysField:
        frames, words = window.frames[self.task], window.words
        hints, matches = self._index.look_up(window.lowered)
        asked = numpy.zeros(len(words), numpy.int32)
        # A labelled window is also parsed from nothing, to be scored.
        if (frames is not None) == labelled:
            asked[window.own.start - words.start : window.own.stop - words.start] = 1
        targets = [self._target(frame, window, labelled) for frame in frames or ()]
        members = [
            (i, word) for i, one in enumerate(frames or ()) for word in window.places_of(one)
        ]
        arrays = {
            "hints": hints,
            "matches": _table(matches, self.match_columns),
            "asked": asked,
            "targets": _table(targets, 2),
            "members": _table(members, 2),
        }
        if labelled:
            arrays["taught"] = asked * window.sentence.all_targets
            arrays["arguments"] = _table(list(self._arguments(frames or (), window)), 5)
        return ArraysField(**arrays)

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
    match_columns = 4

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
    match_columns = 3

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


def _table(rows: Sequence[Sequence[int]], columns: int) -> numpy.ndarray:
    return numpy.fromiter(chain.from_iterable(rows), numpy.int32).reshape(-1, columns)
