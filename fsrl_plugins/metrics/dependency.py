import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Optional

from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Frame
from fsrl_plugins.metrics.matches import Matches

_CORE_ROLE = re.compile(r"(A|ARG)[0-5A]|arg[0-4]-\w+")


@Metric.register("dependency_srl")
class DependencySrlScores(Metric):
    """
    Micro scores of (predicate, role, word), of predicates and of senses; the labelled F1 of the
    CoNLL-2009 scorer; and counts of the role violations in Table 7 of Fei et al.

    Registered as a `Metric` with name "dependency_srl".
    """

    def __init__(self) -> None:
        self.reset()

    def __call__(self, predicted: Sequence[Frame], gold: Sequence[Frame]) -> None:
        """Counts the frames of one sentence."""
        for matches, items in (
            (self.arcs, _arcs),
            (self.predicates, lambda frames: [frame.target for frame in frames]),
            (self.senses, lambda frames: [(frame.target, frame.name) for frame in frames]),
            (self.semantic, lambda frames: _arcs(frames) + _official_senses(frames)),
        ):
            matches.add(items(predicted), items(gold))
        for frame in predicted:
            self.violations.update(_violations(frame))

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        scores = {
            **self.arcs.as_role_scores(),
            **{name: matches.f1 for name, matches in self.totals().items()},
            **{f"{kind}_violations": self.violations[kind] for kind in "ucr"},
        }
        if reset:
            self.reset()
        return scores

    def totals(self) -> dict[str, Matches]:
        """The counts behind each F1."""
        return {
            "f1": self.arcs,
            "predicate_f1": self.predicates,
            "sense_f1": self.senses,
            "semantic_f1": self.semantic,
        }

    def reset(self) -> None:
        self.arcs, self.predicates, self.senses, self.semantic = (Matches() for _ in range(4))
        self.violations: Counter[str] = Counter()


def _arcs(frames: Iterable[Frame]) -> list[tuple]:
    return [
        (frame.target, argument.role, argument.span)
        for frame in frames
        for argument in frame.arguments or ()
    ]


def _official_senses(frames: Iterable[Frame]) -> list[tuple]:
    return [(frame.target, _official_sense(frame.name)) for frame in frames]


def _official_sense(name: Optional[str]) -> str | int:
    """eval09.pl compares only what follows the dot, and compares digits as a number."""
    sense = (name or "").rpartition(".")[2]
    return int(sense) if sense.isdecimal() else sense


def _violations(frame: Frame) -> Iterable[str]:
    """u: a core role repeated; c: C-X with no X before it; r: R-X with no X."""
    roles = [each.role for each in sorted(frame.arguments or (), key=lambda each: each.span)]
    for index, role in enumerate(roles):
        if _CORE_ROLE.fullmatch(role) and role in roles[:index]:
            yield "u"
        # C-V continues the predicate, which is no argument.
        elif role.startswith("C-") and role != "C-V" and role[2:] not in roles[:index]:
            yield "c"
        elif role.startswith("R-") and role[2:] not in roles:
            yield "r"
