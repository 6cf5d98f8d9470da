"""Propositions to actions and back."""

from collections.abc import Iterable

from fsrl_plugins.propositions import Proposition
from fsrl_plugins.transitions.orders import Order, visit_order
from fsrl_plugins.transitions.state import Action, State, Step

_NO_PRD, _NO_ARC, _SHIFT = Step(Action.NO_PRD), Step(Action.NO_ARC), Step(Action.SHIFT)


def oracle(propositions: Iterable[Proposition], length: int, order: Order) -> list[Step]:
    """The one sequence of steps that builds `propositions`."""
    by_predicate = {proposition.predicate: proposition for proposition in propositions}
    steps = []
    for word in range(length):
        if word not in by_predicate:
            steps.append(_NO_PRD)
            continue
        _, sense, roles = by_predicate[word]
        steps.append(Step(Action.PRD_GEN, roles.get(word), sense))
        for other in visit_order(word, length, order):
            arc = Action.LEFT_ARC if other < word else Action.RIGHT_ARC
            steps.append(Step(arc, roles[other]) if other in roles else _NO_ARC)
        steps.append(_SHIFT)
    return steps


def replay(steps: Iterable[Step], length: int, order: Order) -> list[Proposition]:
    state = State(length, order)
    for step in steps:
        state.apply(step)
    if state.legal_actions():
        raise ValueError("the steps end before the sentence does")
    return state.propositions
