import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Optional

from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Frame
from fsrl_plugins.metrics.predicates import PredicateScores, arguments_of

_CORE_ROLE = re.compile(r"(A|ARG)[0-5A]|arg[0-4]-\w+")


@Metric.register("dependency_srl")
class DependencySrlScores(PredicateScores):
    """
    Micro scores of (predicate, role, word), of predicates and of senses; the labelled F1 of the
    CoNLL-2009 scorer; and counts of the role violations in Table 7 of Fei et al.

    Registered as a `Metric` with name "dependency_srl".
    """

    official_name = "semantic_f1"

    @staticmethod
    def official_items(frames: Sequence[Frame]) -> list[tuple]:
        senses = [(frame.target, _official_sense(frame.name)) for frame in frames]
        return arguments_of(frames) + senses

    def __call__(self, predicted: Sequence[Frame], gold: Sequence[Frame]) -> None:
        super().__call__(predicted, gold)
        for frame in predicted:
            self.violations.update(_violations(frame))

    def get_metric(self, reset: bool = False) -> dict[str, float]:
        violations = {f"{kind}_violations": self.violations[kind] for kind in "ucr"}
        return super().get_metric(reset) | violations

    def reset(self) -> None:
        super().reset()
        self.violations: Counter[str] = Counter()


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
