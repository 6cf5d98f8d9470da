import json
import shutil

import nltk
import pytest

from fsrl_plugins.errors import InputError
from fsrl_plugins.frame_guide import look_up
from fsrl_plugins.lexicon_sources import lexicon_of
from fsrl_plugins.text.frame_search import search
from tests.support import FRAMENET, PROPBANK, allennlp


@pytest.fixture(autouse=True)
def _with_an_empty_nltk(tmp_path, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", lambda *_, **__: pytest.fail("it must not download"))


@pytest.fixture(scope="module")
def shipped():
    return lexicon_of()


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("sold", ["Commerce_sell", "sell.01"]),
        ("Sell.v", ["Commerce_sell", "sell.01"]),
        ("seller", ["Commerce_sell"]),
        ("gave up", ["Surrendering", "Surrendering_possession", "give_up.07", "give_up.08"]),
        ("organised", ["Making_arrangements", "organize.01"]),
        ("Giving", ["Giving"]),
        ("commerce sell", ["Commerce_sell"]),
        ("SELL.01", ["sell.01"]),
        ("to be wet", ["Cause_to_be_wet"]),
    ],
)
def test_words_and_names(shipped, query, names):
    assert list(search(shipped, query)) == names


@pytest.mark.parametrize(
    ("query", "message"),
    [("Comerce_sell", "mean 'Commerce_sell'"), ("purchace", "mean 'purchase'"), (" ", "give a")],
)
def test_a_mistyped_query(shipped, query, message):
    with pytest.raises(InputError, match=message):
        search(shipped, query)


def test_the_shipped_lexicon_takes_its_definitions_from_a_release_at_hand(tmp_path):
    frame, role_set = look_up("sold")
    assert (frame["definition"], frame["matched"]) == (None, ["sell.v"])
    assert {"role": "Seller", "core_type": "Core", "definition": None} in frame["roles"]
    assert role_set["roles"][0] == {"role": "ARG0", "core_type": "Core", "definition": "Seller"}
    shutil.copytree(FRAMENET, tmp_path / "corpora/framenet_v17")
    (own,) = look_up("Commerce_sell", FRAMENET)
    assert look_up("sold", task="frames")[0]["definition"] == own["definition"] is not None
    assert look_up("sell.01", definitions=PROPBANK)[0]["definition"]


def test_the_command_prints_text_or_json_lines(tmp_path):
    entry = {"roles": {"Sum": "Core", "Time": "Peripheral"}, "lexical_units": ["pay back.v"]}
    lexicon = tmp_path / "own.json"
    lexicon.write_text(json.dumps({"Refund": entry | {"definition": "Money\x1bgoes back."}}))
    assert allennlp("frames", "paid", "back", "--lexicon", lexicon).stdout.splitlines() == [
        "Refund (pay back.v)",
        "  Money goes back.",
        "  Core: Sum",
        "  Peripheral: Time",
        "  Lexical units: pay back.v",
    ]
    command = "frames", "--lexicon", lexicon, "--output-format", "jsonl"
    assert allennlp(*command, "refund").lines == look_up("refund", lexicon)
    assert allennlp(*command, "Refnd") == (
        "",
        "error: found no frame, role set or word 'Refnd'; did you mean 'Refund'?",
    )
    assert "no lexicon for the task propbank" in allennlp(*command, "a", "--task=propbank").error
