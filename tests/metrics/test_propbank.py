import pytest

from fsrl_plugins.annotations import Argument, Frame, Span
from fsrl_plugins.metrics import SpanSrlScores


def frame(labels, name="say.01"):
    roles = enumerate(labels.split())
    arguments = tuple(Argument(role, Span(i, i + 1)) for i, role in roles if role != "_")
    return [Frame((Span(9, 10),), name, arguments)]


@pytest.mark.parametrize(
    ("predicted", "gold", "counts"),
    [
        ("ARG1 ARG0 C-ARG1", "ARG1 ARG0 C-ARG1", (2, 2, 2)),
        ("ARG1 ARG0 _", "ARG1 ARG0 C-ARG1", (1, 2, 2)),
        ("_ C-ARG1", "_ ARG1", (1, 1, 1)),
        ("ARG0 R-ARG0", "ARG0 _", (1, 2, 1)),
        ("ARG1 ARG1 C-ARG1", "ARG1 _ _", (1, 2, 1)),
        ("V C-V", "_ _", (0, 0, 0)),
    ],
)
def test_span_f1_joins_continuations(predicted, gold, counts):
    metric = SpanSrlScores()
    metric(frame(predicted), frame(gold))
    assert tuple(vars(metric.official).values()) == counts


def test_a_wrong_sense_costs_no_argument():
    metric = SpanSrlScores()
    metric(frame("ARG0", "say.02"), frame("ARG0"))
    scores = metric.get_metric()
    assert [scores[key] for key in ("f1", "span_f1", "predicate_f1", "sense_f1")] == [1, 1, 1, 0]
