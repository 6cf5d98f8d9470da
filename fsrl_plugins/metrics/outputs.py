"""Scores one annotation file against another, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

from fsrl_plugins.annotations import Task
from fsrl_plugins.formats.alignment import Pair, align
from fsrl_plugins.formats.framenet import split_path
from fsrl_plugins.formats.lexicons import load_lexicon
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.metrics.dependency import DependencySrlScores
from fsrl_plugins.metrics.exact_match import ExactMatchF1
from fsrl_plugins.metrics.frame_parsing import TargetsAndFrames
from fsrl_plugins.metrics.matches import Matches
from fsrl_plugins.metrics.predicates import PredicateScores
from fsrl_plugins.metrics.propbank import SpanSrlScores

_METRICS: dict[Task, type[ExactMatchF1 | PredicateScores]] = {
    Task.FRAMES: ExactMatchF1,
    Task.PROPBANK: SpanSrlScores,
    Task.DEPENDENCY: DependencySrlScores,
}


@dataclass
class Output:
    """A system's output, lined up with the gold annotations."""

    task: Task
    pairs: list[Pair]
    lexicon: Optional[Lexicon] = None

    def scores(self) -> dict[str, float]:
        totals = self.totals(self.pairs)
        return self._roles(self.pairs).get_metric() | {name: totals[name].f1 for name in totals}

    def totals(self, pairs: Sequence[Pair]) -> dict[str, Matches]:
        """The counts behind each F1 and accuracy."""
        totals = self._roles(pairs).totals()
        if self.task is not Task.FRAMES:
            return totals
        steps = TargetsAndFrames()
        for passage, predicted in pairs:
            steps.add_targets(predicted, passage.frames or ())
            steps.add_frames(predicted, passage.frames or ())
        return totals | steps.totals()

    def _roles(self, pairs: Sequence[Pair]) -> ExactMatchF1 | PredicateScores:
        metric = _METRICS[self.task]()
        weights = (self.lexicon,) if self.task is Task.FRAMES else ()
        for passage, predicted in pairs:
            metric(predicted, passage.frames or (), *weights)
        return metric


def read_outputs(
    gold: str, systems: Sequence[str], lexicon: Optional[str] = None, task: Optional[Task] = None
) -> list[Output]:
    """`lexicon` gives the weights of `weighted_f1`, where `gold` is not a split of a release."""
    if lexicon is None and (parts := split_path(gold)) is not None:
        lexicon = parts[0]
    aligned = align(gold, systems, task)
    weights = load_lexicon(lexicon) if lexicon and aligned[0].task is Task.FRAMES else None
    return [Output(task, list(map(scored_part, pairs)), weights) for task, pairs in aligned]


def scored_part(pair: Pair) -> Pair:
    """Where the gold lists only some targets, nothing is known of a system's others."""
    passage, predicted = pair
    if passage.all_targets:
        return pair
    listed = {frame.target for frame in passage.frames or ()}
    return Pair(passage, tuple(frame for frame in predicted if frame.target in listed))
