from copy import deepcopy

import pytest

from fsrl_plugins.errors import InputError
from fsrl_plugins.predictors import FrameFilter, Parse
from tests.support import FIXTURES, FRAMENET, allennlp

ARGUMENTS = [{"role": "Seller", "score": 0.9}, {"role": "Goods", "score": 0.6}]
PARSE = Parse(
    frames=[
        {"frame": "Commerce_sell", "pos": "VERB", "score": 0.8, "arguments": ARGUMENTS},
        {"frame": "Commerce_sell", "pos": "NOUN", "score": 0.7, "arguments": []},
        {"frame": "Giving", "pos": "AUX", "score": 1.0},
    ]
)


@pytest.mark.parametrize(
    ("settings", "scores"),
    [
        ({}, [0.8, 0.7, 1.0]),
        ({"verbs_only": True}, [0.8]),
        ({"frames": "Giving"}, [1.0]),
        ({"min_score": 0.8}, [0.8, 1.0]),
        ({"frames": ["Commerce_sell"], "min_score": 0.75}, [0.8]),
    ],
)
def test_a_frame_must_pass_every_test(settings, scores):
    before = deepcopy(PARSE)
    kept = FrameFilter(**settings, model=FRAMENET)(PARSE)
    assert [frame["score"] for frame in kept["frames"]] == scores
    assert kept.get("all_targets", True) == (len(scores) == 3)
    assert (type(kept), before) == (Parse, PARSE)


def test_the_floor_holds_for_arguments_and_an_error_passes():
    keep, error = FrameFilter(min_score=0.7), InputError("bad")
    assert keep(PARSE)["frames"][0]["arguments"] == ARGUMENTS[:1]
    assert keep(error) is error


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"frames": ["Commerce_sel"]}, "did you mean 'Commerce_sell'"),
        ({"frames": ["sell.01"], "tasks": ["frames"]}, "is of the task propbank"),
        ({"min_score": 80}, "from 0 to 1"),
        ({"min_score": float("nan")}, "from 0 to 1"),
    ],
)
def test_a_filter_that_could_keep_nothing_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        FrameFilter(**settings)


def test_from_the_command_line(frame_parser_archive):
    def predict(*flags):
        text = b"Mara sold the boat. Ivo ate the soup."
        return allennlp("predict", frame_parser_archive, "-", *flags, stdin=text)

    (line,) = predict("--frames", "Giving, Ingestion").lines
    assert [frame["frame"] for frame in line["frames"]] == ["Ingestion"]
    assert "no part of speech" in predict("--verbs-only").error
    assert "JSON Lines or CSV" in predict("--min-score", 0.5, "--output-format", "conll").error


def test_a_model_with_no_lexicon_takes_any_sense():
    model = FIXTURES / "archives/transition-format-2.tar.gz"
    assert FrameFilter(frames=["sell.01"], model=model)(PARSE)["frames"] == []
