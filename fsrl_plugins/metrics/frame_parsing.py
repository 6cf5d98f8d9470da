from collections.abc import Mapping, Sequence

from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Frame
from fsrl_plugins.lexicon import FrameEntry
from fsrl_plugins.metrics.exact_match import ExactMatchF1
from fsrl_plugins.metrics.matches import Matches


class TargetsAndFrames:
    """`target_f1` and `frame_accuracy`. A target that is listed twice counts once."""

    def __init__(self) -> None:
        self._targets, self._frames = Matches(), Matches()

    def add_targets(self, predicted: Sequence[Frame], gold: Sequence[Frame]) -> None:
        self._targets.add({frame.target for frame in predicted}, {frame.target for frame in gold})

    def add_frames(self, predicted: Sequence[Frame], gold: Sequence[Frame]) -> None:
        """A target that was missed counts against `target_f1` alone."""
        found = {(frame.target, frame.name) for frame in predicted}
        targets = {target for target, _ in found}
        self._frames.add(found, {(f.target, f.name) for f in gold if f.target in targets})

    def scores(self) -> dict[str, float]:
        return {name: matches.f1 for name, matches in self.totals().items()}

    def totals(self) -> dict[str, Matches]:
        """The counts behind each. An accuracy is the F1 of one answer to each question."""
        right, asked = self._frames.correct, self._frames.gold
        return {"target_f1": self._targets, "frame_accuracy": Matches(right, asked, asked)}


@Metric.register("frame_parsing")
class FrameParsingScores(Metric):
    """
    Scores a parser when it is given targets and frames, targets alone, and nothing.

    Registered as a `Metric` with name "frame_parsing".
    """

    def __init__(self) -> None:
        self.reset()

    def __call__(
        self,
        given_frames: Sequence[Frame],
        given_targets: Sequence[Frame],
        end_to_end: Sequence[Frame],
        gold: Sequence[Frame],
        lexicon: Mapping[str, FrameEntry],
    ) -> None:
        """Counts the frames of one sentence."""
        self._given_frames(given_frames, gold, lexicon)
        self._given_targets(given_targets, gold)
        self._end_to_end(end_to_end, gold)
        self._steps.add_frames(given_targets, gold)
        self._steps.add_targets(end_to_end, gold)

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        scores = {
            **self._given_frames.get_metric(),
            **self._steps.scores(),
            "given_targets_f1": self._given_targets.get_metric()["f1"],
            "end_to_end_f1": self._end_to_end.get_metric()["f1"],
        }
        if reset:
            self.reset()
        return scores

    def reset(self) -> None:
        self._given_frames, self._given_targets, self._end_to_end = (
            ExactMatchF1() for _ in range(3)
        )
        self._steps = TargetsAndFrames()
