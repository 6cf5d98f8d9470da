"""Tells which task annotations are of, from what they hold."""

import re
from collections.abc import Sequence

from fsrl_plugins.annotations import Sentence, Task

_PROPBANK_ROLE = re.compile(r"([CR]-)?(A|ARG|arg)([0-9A]|M-\w+)(-\w+)?")
_SENSE = re.compile(r".+\.(\d+|LV)")


def stated_tasks(passages: Sequence[Sentence]) -> list[Task]:
    """Those that the file's format, or the `task` of its frames, names."""
    stated = {passage.task for passage in passages if passage.frames is not None}
    stated |= {frame.task for passage in passages for frame in passage.frames or ()}
    return [task for task in Task if task in stated]


def apparent_task(passages: Sequence[Sentence]) -> Task:
    """
    The task of the frames that name none. PropBank shows in the roles, or with no role in the
    senses. It is dependency SRL unless an argument has several words.
    """
    unmarked = [(p, f) for p in passages for f in p.frames or () if f.task is None]
    arguments = [(passage, each) for passage, frame in unmarked for each in frame.arguments or ()]
    if arguments:
        is_propbank = all(_PROPBANK_ROLE.fullmatch(each.role) for _, each in arguments)
    else:
        is_propbank = bool(unmarked) and all(_SENSE.fullmatch(f.name or "") for _, f in unmarked)
    if not is_propbank:
        return Task.FRAMES
    has_spans = any(len(passage.word_range(each.span)) > 1 for passage, each in arguments)
    return Task.PROPBANK if has_spans else Task.DEPENDENCY


def are_arcs(passages: Sequence[Sentence]) -> bool:
    """Whether the arguments are single head words, and not spans."""
    return (stated_tasks(passages) or [apparent_task(passages)]) == [Task.DEPENDENCY]
