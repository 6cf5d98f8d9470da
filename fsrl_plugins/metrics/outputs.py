"""Scores one annotation file against another, with no model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Optional

from fsrl_plugins.annotations import Frame
from fsrl_plugins.formats.alignment import Pair, align
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import split_path
from fsrl_plugins.formats.lexicons import load_lexicon
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.metrics.dependency import DependencySrlScores
from fsrl_plugins.metrics.exact_match import ExactMatchF1
from fsrl_plugins.metrics.frame_parsing import TargetsAndFrames


@dataclass
class Output:
    """A system's output, lined up with the gold annotations."""

    pairs: list[Pair]
    is_dependency: bool
    lexicon: Optional[Lexicon] = None

    def count(self, pairs: Iterable[Pair]) -> ExactMatchF1 | DependencySrlScores:
        metric = DependencySrlScores() if self.is_dependency else ExactMatchF1()
        weights = () if self.is_dependency else (self.lexicon,)
        for passage, predicted in pairs:
            metric(predicted, passage.frames or (), *weights)
        return metric

    def scores(self) -> dict[str, float]:
        scores = self.count(self.pairs).get_metric()
        if self.is_dependency:
            return scores
        steps = TargetsAndFrames()
        for passage, predicted in self.pairs:
            steps.add_targets(predicted, passage.frames or ())
            steps.add_frames(predicted, passage.frames or ())
        return scores | steps.scores()


def read_outputs(gold: str, systems: Sequence[str], lexicon: Optional[str] = None) -> list[Output]:
    """`lexicon` gives the weights of `weighted_f1`, where `gold` is not a split of a release."""
    if lexicon is None and (parts := split_path(gold)) is not None:
        lexicon = parts[0]
    load = lru_cache(load_lexicon)
    outputs = []
    for system, pairs in zip(systems, align(gold, systems), strict=True):
        frames = (frame for passage, _ in pairs for frame in passage.frames or ())
        if is_dependency_srl(frames, gold, system):
            outputs.append(Output(pairs, True))
        else:
            outputs.append(Output(pairs, False, None if lexicon is None else load(lexicon)))
    return outputs


def score_files(gold: str, system: str, lexicon: Optional[str] = None) -> dict[str, float]:
    return read_outputs(gold, [system], lexicon)[0].scores()


def is_dependency_srl(frames: Iterable[Frame], *paths: str) -> bool:
    names = [frame.name or "" for frame in frames]
    # Senses have a dot (sell.01), and FrameNet's frames have none.
    has_senses = bool(names) and all("." in name for name in names)
    return has_senses or Format.CONLL in map(format_of, paths)
