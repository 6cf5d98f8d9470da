"""The core of every scorer."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


@dataclass
class Matches:
    """Running totals for micro-averaged scores."""

    correct: float = 0
    predicted: float = 0
    gold: float = 0

    def add(
        self,
        predicted: Iterable[Item],
        gold: Iterable[Item],
        weight: Callable[[Item], float] = lambda _: 1,
    ) -> None:
        """Counts the items of one sentence. Each gold item can be matched once."""
        found, wanted = Counter(predicted), Counter(gold)
        self.correct += sum(map(weight, (found & wanted).elements()))
        self.predicted += sum(map(weight, found.elements()))
        self.gold += sum(map(weight, wanted.elements()))

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def as_role_scores(self) -> dict[str, float]:
        return {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "gold_arguments": self.gold,
        }
