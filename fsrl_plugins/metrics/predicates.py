from collections.abc import Iterable, Sequence
from typing import ClassVar

from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Frame
from fsrl_plugins.metrics.matches import Matches


class PredicateScores(Metric):
    """
    Micro scores of PropBank's arguments, whatever their predicate's sense, of predicates and of
    senses, and the F1 of a shared task's own scorer.
    """

    official_name: ClassVar[str]

    def __init__(self) -> None:
        self.reset()

    @staticmethod
    def official_items(frames: Sequence[Frame]) -> list[tuple]:
        """What the shared task's scorer counts."""
        raise NotImplementedError

    def __call__(self, predicted: Sequence[Frame], gold: Sequence[Frame]) -> None:
        """Counts the frames of one sentence."""
        for matches, items in (
            (self.arguments, arguments_of),
            (self.predicates, lambda frames: [frame.target for frame in frames]),
            (self.senses, lambda frames: [(frame.target, frame.name) for frame in frames]),
            (self.official, self.official_items),
        ):
            matches.add(items(predicted), items(gold))

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        scores = self.arguments.as_role_scores()
        scores |= {name: matches.f1 for name, matches in self.totals().items()}
        if reset:
            self.reset()
        return scores

    def totals(self) -> dict[str, Matches]:
        """The counts behind each F1."""
        return {
            "f1": self.arguments,
            "predicate_f1": self.predicates,
            "sense_f1": self.senses,
            self.official_name: self.official,
        }

    def reset(self) -> None:
        self.arguments, self.predicates, self.senses, self.official = (Matches() for _ in range(4))


def arguments_of(frames: Iterable[Frame]) -> list[tuple]:
    return [
        (frame.target, argument.role, argument.span)
        for frame in frames
        for argument in frame.arguments or ()
    ]
