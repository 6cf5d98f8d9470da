"""Lines up two annotation files of the same text, whatever their formats."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Optional

from fsrl_plugins.annotations import Frame, Sentence, Span, Task, join_adjacent
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import nothing_annotated, read_passages
from fsrl_plugins.formats.tasks import apparent_task, stated_tasks

Frames = tuple[Frame, ...]


class Pair(NamedTuple):
    """A gold passage, and a system's frames in its offsets."""

    passage: Sentence
    predicted: Frames


class Aligned(NamedTuple):
    """A pair for each passage that is annotated for the task."""

    task: Task
    pairs: list[Pair]


def align(
    gold_path: str, system_paths: Sequence[str], task: Optional[Task] = None
) -> list[Aligned]:
    """
    Lines up each system's file, which may have all of the gold file's passages, or only the
    annotated ones. Without a `task`, it is the first that all the files hold.
    """
    golds = read_passages(gold_path)
    if all(gold.frames is None for gold in golds):
        raise nothing_annotated(gold_path)
    files = {gold_path: golds} | {path: read_passages(path) for path in system_paths}
    task = _common_task(files, task)
    golds, *systems = (
        [replace(one, frames=one.frames_of(task, task)) for one in files[path]]
        for path in (gold_path, *system_paths)
    )
    # A sentence that has only another task's frames has none of this one.
    golds = [
        replace(gold, frames=()) if gold.frames is None and whole.frames else gold
        for gold, whole in zip(golds, files[gold_path], strict=True)
    ]
    return [
        Aligned(task, list(_pairs(golds, gold_path, own, path)))
        for own, path in zip(systems, system_paths, strict=True)
    ]


def _common_task(files: dict[str, list[Sentence]], wanted: Optional[Task]) -> Task:
    held = {path: tasks for path, own in files.items() if (tasks := stated_tasks(own))}
    shared = [task for task in Task if all(task in tasks for tasks in held.values())]
    if wanted is not None:
        shared = [wanted] if wanted in shared else []
    if not shared:
        listed = "; ".join(f"{path} holds {' and '.join(tasks)}" for path, tasks in held.items())
        raise InputError(f"the files must hold {wanted or 'the same task'}: {listed}")
    apparent = apparent_task([passage for own in files.values() for passage in own])
    return apparent if apparent in shared else shared[0]


def _pairs(
    golds: list[Sentence], gold_path: str, systems: list[Sentence], system_path: str
) -> Iterator[Pair]:
    if len(systems) != len(golds):
        golds = [gold for gold in golds if gold.frames is not None]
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
