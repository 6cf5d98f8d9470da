import pytest

from fsrl_plugins.annotations import Argument, Frame, Span
from fsrl_plugins.metrics import DependencySrlScores


def frame(word, sense, *roles):
    arguments = (Argument(role, Span(i, i + 1)) for i, role in enumerate(roles) if role != "_")
    return Frame((Span(word, word + 1),), sense, tuple(arguments))


def scores(predicted, gold=()):
    metric = DependencySrlScores()
    metric(predicted, gold)
    return metric.get_metric()


def test_a_case_worked_on_paper():
    gold = [frame(1, "sell.01", "A0", "_", "A1"), frame(4, "run.02", "A0"), frame(6, "go.01")]
    predicted = [frame(1, "vend.1", "A0", "_", "_", "A1"), frame(4, "run.01", "A0")]
    predicted += [frame(6, "go.01"), frame(7, "be.01", "A1")]
    found = scores(predicted, gold)
    assert (found["precision"], found["recall"]) == (2 / 4, 2 / 3)
    assert (found["predicate_f1"], found["sense_f1"]) == (6 / 7, 2 / 7)
    # The official scorer takes vend.1 for sell.01: 2 + 2 correct, 4 + 4 predicted, 3 + 3 gold.
    assert found["semantic_f1"] == 8 / 14


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        ("A0 A1 C-A1 R-A0 AM-TMP AM-TMP C-V", (0, 0, 0)),
        ("ARG0 ARG0 ARG0", (2, 0, 0)),
        ("C-A1 A1", (0, 1, 0)),
        ("R-A0 A0 R-A1", (0, 0, 1)),
    ],
)
def test_role_violations(roles, expected):
    found = scores([frame(9, "x.01", *roles.split())])
    assert tuple(found[f"{kind}_violations"] for kind in "ucr") == expected
