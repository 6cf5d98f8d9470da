import pytest

from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.text.aliases import Aliases
from fsrl_plugins.text.lemmas import lemma_of


@pytest.mark.parametrize(
    ("word", "tag", "lemma"),
    [
        ("left", "VERB", "leave"),
        ("left", "ADJ", "left"),
        ("saw", "VERB", "see"),
        ("building", "VERB", "build"),
        ("building", "NOUN", "building"),
        ("means", "VERB", "mean"),
        ("keys", "NOUN", "key"),
        ("'s", "AUX", "be"),
        ("need", "VERB", "need"),
        ("bring", "VERB", "bring"),
        ("pass", "VERB", "pass"),
        ("yeeted", "VERB", "yeet"),
        ("vlogged", "VERB", "vlog"),
        ("dockerized", "VERB", "dockerize"),
        ("better", "ADV", "better"),
    ],
)
def test_a_lemma_follows_the_tag(word, tag, lemma):
    assert lemma_of(word, tag) == lemma


def test_the_frames_own_unit_settles_a_lemma():
    assert lemma_of("found", "VERB", ("found.v",)) == "found"
    assert lemma_of("found", "VERB", ("find.v",)) == "find"


UNITS = ["leave.v", "realize.v", "give.v", "give_up.v", "reread.v", "sale.n", "be.v", "have.v"]
ALIASES = Aliases(Lexicon.of(FrameEntry(unit, {}, (), (unit,)) for unit in UNITS))


@pytest.mark.parametrize(
    ("words", "units"),
    [
        ("left", ["leave.v"]),
        ("realised", ["realize.v"]),
        ("re-read", ["reread.v"]),
        ("sales", ["sale.n"]),
        ("'s", ["be.v", "have.v"]),
        ("gave it", ["give.v"]),
        ("gave it up", ["give.v", "give_up.v"]),
        ("rebook", []),
    ],
)
def test_a_word_finds_its_role_sets(words, units):
    words = words.split()
    _, matches = ALIASES.look_up(words, [len(words)] * len(words))
    assert [UNITS[role_set] for role_set, _ in matches.rows] == units
