import numpy
import pytest

from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.modules.one_pass.choosers import matching_units
from fsrl_plugins.modules.one_pass.targets import Targets
from fsrl_plugins.text.lexical_units import REACH, LexicalUnits

NAMES = ["give.v", "give up.v", "brush [hair].v", "know-how.n", "hot spot.n", "stun.v", "big.a"]
UNITS = LexicalUnits(Lexicon.of(FrameEntry(name, {}, (), (name,)) for name in NAMES))


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("gave", ["give.v"]),
        ("gave up", ["give.v", "give up.v"]),
        ("brushes", ["brush [hair].v"]),
        ("know - how", ["know-how.n"]),
        ("know-how", ["know-how.n"]),
        ("hot spots", ["hot spot.n"]),
        ("stunning", ["stun.v"]),
        ("biggest", ["big.a"]),
        ("air-brushed", ["brush [hair].v"]),
        ("unheard", []),
    ],
)
def test_candidates_need_no_lemma(words, names):
    words = words.split()
    _, matches = UNITS.look_up(words, [len(words)] * len(words))
    whole = Targets(numpy.array([0]), numpy.ones((1, len(words)), bool), None, None)
    found = matching_units(matches, whole, starts=numpy.array([0]))[1]
    assert [NAMES[frame] for frame in found] == names


@pytest.mark.parametrize(
    ("words", "steps"), [("gave it up", 0b10), ("hot spot", 0b1), ("hot little spot", 0)]
)
def test_only_a_verb_may_be_parted_from_the_rest_of_its_unit(words, steps):
    assert UNITS.look_up(words.split(), [3] * 3)[0][0] % 2**REACH == steps


def test_no_unit_runs_on_into_the_next_sentence():
    assert UNITS.look_up(["gave", "up"], stops=[1, 2])[0][0] % 2**REACH == 0
