import pytest

from fsrl_plugins.lexicon import FrameEntry, Lexicon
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
    assert [NAMES[frame] for frame, _ in UNITS.candidates(tuple(words.split()))] == names


@pytest.mark.parametrize(
    ("words", "steps"), [("gave it up", 0b10), ("hot spot", 0b1), ("hot little spot", 0)]
)
def test_only_a_verb_may_be_parted_from_the_rest_of_its_unit(words, steps):
    assert UNITS.hints(words.split())[0] % 2**REACH == steps
