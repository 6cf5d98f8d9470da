import random

import pytest

from fsrl_plugins.text.overlap import Overlap
from tests.literal.overlap import overlaps

HELD_OUT = [
    "Mara did n't sell -LRB- yet -RRB- the well-known caf\u00e9 in the U.S. to Ivo .",
    "Thanks a lot !",
]


@pytest.mark.parametrize(
    ("sentence", "is_dropped"),
    [
        ("THANKS, a lot.", True),
        ("Thanks a lot , Ivo", False),
        ("So Mara didn\u2019t sell (yet) the well known one", True),
        ("So Mara didn\u2019t sell (yet) the well one", False),
        ("the WELL - KNOWN CAFE in the U. S. to us", True),
        ("a well known cafe\u0301 in the US to Ivo", True),
        ("known cafe in the US to Ivo thanks a lot", False),
    ],
)
def test_case_punctuation_and_tokens_hide_nothing(sentence, is_dropped):
    assert (sentence.split() in Overlap(map(str.split, HELD_OUT))) is is_dropped


def test_it_equals_the_literal_rule_and_finds_every_disguised_run():
    draw = random.Random(0)
    words = ["a", "I", "an", "n't", "\u00e9", "Stra\u00dfe", "x-ray", "1,000", ",", "-LRB-", "a/b"]

    def some(most):
        return draw.choices(words, k=draw.randint(0, most))

    def disguised(tokens):
        text = "".join(t + draw.choice(["", " ", " , ", "-"]) for t in tokens if t != "-LRB-")
        return draw.choice([str.upper, str.lower, str.title])(text).split()

    verdicts = []
    for _ in range(60):
        held_out = [some(16) for _ in range(5)]
        overlap = Overlap(held_out)
        for source in held_out:
            assert disguised(source) in overlap
            first = draw.randint(0, 5)
            tokens = some(2) + disguised(source[first : first + draw.randint(4, 12)]) + some(2)
            verdicts.append(overlaps(tokens, held_out))
            assert (tokens in overlap) is verdicts[-1]
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8
