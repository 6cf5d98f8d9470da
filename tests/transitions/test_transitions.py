import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.propositions import Proposition
from fsrl_plugins.transitions import Action, Order, State, Step, oracle, replay, visit_order
from tests.generators import random_propositions

# Figure 2 counts words from 1. Predicate 5 has arguments 6 and 2; predicate 9 has 8 and 5.
FIGURE_2 = [Proposition(4, None, {5: "A3", 1: "A1"}), Proposition(8, None, {7: "A1", 4: "A-TMP"})]
# The printed rows: the action, then sigma_l, alpha_l, lambda_p, alpha_r, sigma_r and beta.
ROWS = [
    ("NO_PRD", "1", "", "", "", "9876543", "23456789"),
    ("PRD_GEN", "1234", "", "5", "", "9876", "56789"),
    ("NO_ARC", "123", "4", "5", "", "9876", "56789"),
    ("RIGHT_ARC", "123", "4", "5", "6", "987", "56789"),
    ("LEFT_ARC", "1", "432", "5", "67", "98", "56789"),
    ("SHIFT", "12345", "", "", "", "987", "6789"),
    ("NO_PRD", "123456", "", "", "", "98", "789"),
    ("PRD_GEN", "12345678", "", "9", "", "", "9"),
    ("LEFT_ARC", "1234567", "8", "9", "", "", "9"),
    ("LEFT_ARC", "1234", "8765", "9", "", "", "9"),
    ("SHIFT", "123456789", "", "", "", "", ""),
]


def printed(state):
    predicate = [] if state.predicate is None else [state.predicate]
    parts = state.left, state.left_seen, predicate, state.right_seen, state.right, state.buffer
    return tuple("".join(str(word + 1) for word in part) for part in parts)


def test_the_states_and_arcs_of_figure_2():
    state, rows = State(9), []
    assert printed(state) == ("", "", "", "", "98765432", "123456789")
    for step in oracle(FIGURE_2, 9, Order.CLOSE_FIRST):
        state.apply(step)
        rows.append((step.action.name, *printed(state)))
    assert [row for row in rows if row in ROWS] == ROWS
    assert state.propositions == FIGURE_2


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        (Order.CLOSE_FIRST, [1, 3, 0, 4, 5]),
        (Order.LEFT_TO_RIGHT, [0, 1, 3, 4, 5]),
        (Order.RIGHT_TO_LEFT, [5, 4, 3, 1, 0]),
    ],
)
def test_each_order(order, expected):
    assert visit_order(2, 6, order) == expected


@given(st.integers(), st.integers(0, 14), st.sampled_from(Order))
def test_oracle_then_replay_gives_back_the_structure(seed, length, order):
    propositions = random_propositions(random.Random(seed), length, ["A0", "A1", "A0|AM-LOC"])
    assert replay(oracle(propositions, length, order), length, order) == propositions


@given(st.integers(), st.integers(1, 8), st.sampled_from(Order))
def test_any_legal_walk_ends_and_is_the_oracle_of_what_it_built(seed, length, order):
    random_source, state, steps = random.Random(seed), State(length, order), []
    while legal := state.legal_actions():
        action = random_source.choice(legal)
        steps.append(Step(action, "A1" if action in (Action.LEFT_ARC, Action.RIGHT_ARC) else None))
        state.apply(steps[-1])
    assert oracle(state.propositions, length, order) == steps


@pytest.mark.parametrize(
    "actions",
    [
        [Action.SHIFT],
        [Action.NO_ARC],
        [Action.PRD_GEN, Action.SHIFT],
        [Action.PRD_GEN, Action.LEFT_ARC],
        [Action.PRD_GEN, Action.NO_PRD],
        [Action.NO_PRD, Action.NO_PRD, Action.NO_PRD],
    ],
)
def test_an_illegal_action_is_refused(actions):
    with pytest.raises(ValueError, match=f"{actions[-1].name} is not legal"):
        replay(map(Step, actions), 2, Order.CLOSE_FIRST)
