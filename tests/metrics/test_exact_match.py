import pytest
from allennlp.training.metrics import Metric

from fsrl_plugins.annotations import Argument, Frame, Span
from fsrl_plugins.lexicon import FrameEntry

LEXICON = {"Sell": FrameEntry("Sell", {"Seller": "Core", "Goods": "Core", "Time": "Peripheral"})}


def frame(*arguments, name="Sell", target=(5, 9)):
    return Frame((Span(*target),), name, tuple(Argument(r, Span(s, e)) for r, s, e in arguments))


def scores(predicted, gold, lexicon=LEXICON):
    metric = Metric.by_name("exact_match_f1")()
    metric(predicted, gold, lexicon)
    return metric.get_metric()


def test_a_case_worked_on_paper():
    gold = frame(("Seller", 0, 4), ("Goods", 10, 18), ("Goods", 30, 34), ("Time", 19, 24))
    predicted = frame(("Seller", 0, 4), ("Goods", 10, 13), ("Time", 19, 24))
    # Weighted: 1.5 correct of 2.5 predicted and 3.5 gold.
    assert scores([predicted], [gold]) == pytest.approx(
        {
            "precision": 2 / 3,
            "recall": 2 / 4,
            "f1": 4 / 7,
            "gold_arguments": 4,
            "weighted_f1": 3 / 6,
        }
    )


@pytest.mark.parametrize("change", [{"name": "Buy"}, {"target": (5, 10)}])
def test_the_frame_and_the_target_must_match_too(change):
    assert scores([frame(("Seller", 0, 4), **change)], [frame(("Seller", 0, 4))])["f1"] == 0


def test_a_span_predicted_twice_is_right_once():
    one = frame(("Seller", 0, 4))
    assert scores([one, one], [one])["precision"] == 0.5


def test_a_role_outside_the_lexicon_is_a_miss_of_half_weight():
    found = scores([frame(("Seller", 0, 4))], [frame(("Seller", 0, 4), ("Mood", 10, 12))])
    assert (found["recall"], found["weighted_f1"]) == (0.5, 2 / 2.5)


def test_nothing_scores_zero_and_no_lexicon_gives_no_weighted_score():
    assert scores([], [], None) == {"precision": 0, "recall": 0, "f1": 0, "gold_arguments": 0}


def test_it_is_a_micro_average_until_reset():
    metric = Metric.by_name("exact_match_f1")()
    three = frame(("Seller", 0, 4), ("Goods", 10, 18), ("Time", 19, 24))
    metric([three], [three])
    metric([frame()], [frame(("Seller", 0, 4))])
    assert metric.get_metric(reset=True)["recall"] == 0.75
    assert metric.get_metric()["gold_arguments"] == 0
