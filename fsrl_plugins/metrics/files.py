"""Scores one annotation file against another, with no model."""

from collections.abc import Sequence
from typing import Optional

from fsrl_plugins.formats.alignment import Frames, align
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import Release, read_lexicon, split_path
from fsrl_plugins.metrics.dependency import DependencySrlScores
from fsrl_plugins.metrics.exact_match import ExactMatchF1
from fsrl_plugins.metrics.matches import Matches


def score_files(gold: str, system: str, release: Optional[str] = None) -> dict[str, float]:
    """`release` gives the weights of `weighted_f1`, where `gold` is not a split of one."""
    pairs = list(align(gold, system))
    names = [frame.name or "" for _, frames in pairs for frame in frames]
    # Senses have a dot (sell.01), and FrameNet's frames have none.
    has_senses = bool(names) and all("." in name for name in names)
    if has_senses or Format.CONLL in (format_of(gold), format_of(system)):
        metric = DependencySrlScores()
        for predicted, wanted in pairs:
            metric(predicted, wanted)
        return metric.get_metric()
    if release is None and (parts := split_path(gold)) is not None:
        release = parts[0]
    return _score_frames(pairs, release)


def _score_frames(
    pairs: Sequence[tuple[Frames, Frames]], release: Optional[str]
) -> dict[str, float]:
    lexicon = None if release is None else read_lexicon(Release(release))
    roles, targets, frames = ExactMatchF1(), Matches(), Matches()
    for predicted, gold in pairs:
        roles(predicted, gold, lexicon)
        targets.add({frame.target for frame in predicted}, {frame.target for frame in gold})
        found, wanted = ({(frame.target, frame.name) for frame in own} for own in (predicted, gold))
        frames.add(found, wanted)
    return {**roles.get_metric(), "target_f1": targets.f1, "frame_accuracy": frames.recall}
