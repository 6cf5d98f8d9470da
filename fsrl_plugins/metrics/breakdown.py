"""Where a system does well and badly."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from typing import Any

from fsrl_plugins.annotations import Sentence, Task
from fsrl_plugins.metrics.causes import Causes
from fsrl_plugins.metrics.matches import Matches
from fsrl_plugins.metrics.outputs import Output
from fsrl_plugins.metrics.verdicts import Filled, Kind, judge

_EDGES = (0, 1, 2, 3, 5, 8, 16)
_BINS = [str(a) if b == a + 1 else f"{a}-{b - 1}" for a, b in pairwise(_EDGES)] + [f"{_EDGES[-1]}+"]
_BINNED = ("span_length", "distance")


def break_down(output: Output) -> dict[str, Any]:
    """Errors by kind and cause, and scores by role, frame, core type, length and distance."""
    errors = {kind.value: 0 for kind in Kind if kind is not Kind.CORRECT}
    tables: dict[str, dict[str, Matches]] = defaultdict(lambda: defaultdict(Matches))
    causes = Causes(output.task)
    for passage, frames in output.pairs:
        verdicts = judge(frames, passage.frames or (), output.task)
        causes.add(frames, passage.frames or (), verdicts)
        for kind, predicted, gold in verdicts:
            if kind is not Kind.CORRECT:
                errors[kind] += 1
            if predicted is not None:
                # A right argument counts under the gold sense, even if the sense is wrong.
                filed = gold if gold is not None and kind is Kind.CORRECT else predicted
                for facet, label in _labels(filed, passage, output).items():
                    tables[facet][label].predicted += 1
                    tables[facet][label].correct += kind is Kind.CORRECT
            if gold is not None:
                for facet, label in _labels(gold, passage, output).items():
                    tables[facet][label].gold += 1
    scores = {f"by_{name}": _rows(name, rows) for name, rows in tables.items()}
    return {"errors": errors} | causes.report() | scores


def _labels(filled: Filled, passage: Sentence, output: Output) -> dict[str, str]:
    frame, argument = filled
    words = passage.word_range(argument.span)
    distance = min(
        max(piece.start - words.stop + 1, words.start - piece.stop + 1, 0)
        for piece in map(passage.word_range, frame.target)
    )
    labels = {"role": argument.role, "frame": frame.name or "?"}
    if output.lexicon is not None:
        entry = output.lexicon.get(frame.name or "")
        labels["core_type"] = "?" if entry is None else entry.roles.get(argument.role, "?")
    if output.task is not Task.DEPENDENCY:
        labels["span_length"] = _bin(len(words))
    return labels | {"distance": _bin(distance)}


def _bin(count: int) -> str:
    return _BINS[bisect_right(_EDGES, count) - 1]


def _rows(facet: str, table: dict[str, Matches]) -> dict[str, dict[str, float]]:
    """Bins come in their order, and other labels with the most frequent first."""
    if facet in _BINNED:
        labels = sorted(table, key=_BINS.index)
    else:
        labels = sorted(table, key=lambda label: (-table[label].gold, label))
    return {label: table[label].as_role_scores() for label in labels}
