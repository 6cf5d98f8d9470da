"""States and actions (Fei et al., Figure 2a). Words count from 0, and a stack's top is last."""

from enum import IntEnum
from typing import NamedTuple, Optional

from fsrl_plugins.propositions import Proposition
from fsrl_plugins.transitions.orders import Order


class Action(IntEnum):
    NO_PRD = 0
    PRD_GEN = 1
    LEFT_ARC = 2
    RIGHT_ARC = 3
    NO_ARC = 4
    SHIFT = 5


class Step(NamedTuple):
    """An arc carries its `role`. PRD-GEN carries the `sense`, and the `role` of a self-arc."""

    action: Action
    role: Optional[str] = None
    sense: Optional[str] = None


class State:
    """
    Fei et al.'s (sigma_l, alpha_l, lambda_p, alpha_r, sigma_r, beta, Y) are `left`, `left_seen`,
    `predicate`, `right_seen`, `right`, `buffer` and `propositions`.
    """

    def __init__(self, length: int, order: Order = Order.CLOSE_FIRST) -> None:
        self.order = order
        self.buffer = range(length)
        self.propositions: list[Proposition] = []
        self._rest_at(0)

    @property
    def candidate(self) -> Optional[int]:
        """The word that the open predicate decides on next, if any is left."""
        if self.predicate is None or not (self.left or self.right):
            return None
        return self.left[-1] if self._is_left_turn() else self.right[-1]

    def legal_actions(self) -> tuple[Action, ...]:
        """Empty once the parse is complete."""
        if self.predicate is None:
            return (Action.NO_PRD, Action.PRD_GEN) if self.buffer else ()
        if self.candidate is None:
            return (Action.SHIFT,)
        return Action.NO_ARC, Action.LEFT_ARC if self._is_left_turn() else Action.RIGHT_ARC

    def apply(self, step: Step) -> None:
        if step.action not in self.legal_actions():
            raise ValueError(f"{step.action.name} is not legal in this state")
        if step.action in (Action.NO_PRD, Action.SHIFT):
            self._rest_at(self.buffer.start + 1)
            return
        if step.action is Action.PRD_GEN:
            word = self._open(step.sense)
        elif self._is_left_turn():
            self.left_seen.append(word := self.left.pop())
        else:
            self.right_seen.append(word := self.right.pop())
        if step.role is not None and step.action is not Action.NO_ARC:
            self.propositions[-1].roles[word] = step.role

    def _rest_at(self, word: int) -> None:
        self.buffer = range(word, self.buffer.stop)
        self.predicate: Optional[int] = None
        self.left, self.right = list(range(word)), list(reversed(self.buffer[1:]))
        self.left_seen: list[int] = []
        self.right_seen: list[int] = []

    def _open(self, sense: Optional[str]) -> int:
        self.predicate = self.buffer.start
        self.propositions.append(Proposition(self.predicate, sense, {}))
        # An order that starts at one end of the sentence turns that side's stack over.
        if self.order is Order.LEFT_TO_RIGHT:
            self.left.reverse()
        elif self.order is Order.RIGHT_TO_LEFT:
            self.right.reverse()
        return self.predicate

    def _is_left_turn(self) -> bool:
        if not (self.left and self.right):
            return bool(self.left)
        if self.order is Order.CLOSE_FIRST:
            return len(self.left_seen) <= len(self.right_seen)
        return self.order is Order.LEFT_TO_RIGHT
