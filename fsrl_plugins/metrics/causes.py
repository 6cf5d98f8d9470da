"""Which step a system's errors come from, and which labels it takes for which."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Optional

from fsrl_plugins.annotations import Frame, Span, Task
from fsrl_plugins.metrics.verdicts import Kind, Verdict

_COMMONEST = 20

_Names = dict[tuple[Span, ...], set[Optional[str]]]


class Causes:
    """Each wrong argument is put down to the first step that failed: target, frame or roles."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._counts: dict[str, dict[str, int]] = {
            "missed_target": dict.fromkeys(("targets", "missed"), 0),
            "spurious_target": dict.fromkeys(("targets", "spurious"), 0),
            "wrong_frame": dict.fromkeys(("targets", "missed", "spurious"), 0),
            "roles": {kind.value: 0 for kind in Kind if kind is not Kind.CORRECT},
        }
        self._frames: Counter[tuple[str, str]] = Counter()
        self._roles: Counter[tuple[str, str]] = Counter()

    def add(
        self, predicted: Sequence[Frame], gold: Sequence[Frame], verdicts: Iterable[Verdict]
    ) -> None:
        """Counts one passage."""
        found, wanted = _names(predicted), _names(gold)
        self._counts["missed_target"]["targets"] += len(wanted.keys() - found.keys())
        self._counts["spurious_target"]["targets"] += len(found.keys() - wanted.keys())
        for target in found.keys() & wanted.keys():
            own, right = found[target], wanted[target]
            self._counts["wrong_frame"]["targets"] += own != right
            self._frames.update((a or "?", b or "?") for a in right - own for b in own - right)
        for kind, one, match in verdicts:
            if kind is Kind.WRONG_ROLE and one is not None and match is not None:
                self._roles[match.argument.role, one.argument.role] += 1
            if kind is not Kind.CORRECT and (filled := one or match) is not None:
                self._counts[self._cause(filled.frame, found, wanted)][kind] += 1

    def report(self) -> dict[str, Any]:
        return {
            "errors_by_cause": self._counts,
            "frame_confusions": _commonest(self._frames),
            "role_confusions": _commonest(self._roles),
        }

    def _cause(self, frame: Frame, found: _Names, wanted: _Names) -> str:
        if frame.target not in found:
            return "missed_target"
        if frame.target not in wanted:
            return "spurious_target"
        is_shared = frame.name in found[frame.target] & wanted[frame.target]
        # A wrong sense does not make a predicate's arguments wrong.
        return "roles" if is_shared or self._task is not Task.FRAMES else "wrong_frame"


def _names(frames: Iterable[Frame]) -> _Names:
    names = defaultdict(set)
    for frame in frames:
        names[frame.target].add(frame.name)
    return dict(names)


def _commonest(pairs: Counter[tuple[str, str]]) -> list[dict[str, Any]]:
    ranked = sorted(pairs, key=lambda pair: (-pairs[pair], pair))[:_COMMONEST]
    return [{"gold": a, "predicted": b, "count": pairs[a, b]} for a, b in ranked]
