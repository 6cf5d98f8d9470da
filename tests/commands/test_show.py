import pytest

from tests.support import FIXTURES, FRAMENET, allennlp, one_error_of_each_kind, write_lines
from tests.views.samples import DOCUMENT, SALE


def test_it_lists_each_frame_under_its_sentence_without_control_codes(tmp_path):
    arguments = [{"role": "Agent", "text": "Ivo"}, {"role": "Activity", "text": "it"}]
    target = {"pieces": [{"text": "gave"}, {"text": "up"}]}
    frames = [{"frame": "Quitting", "target": target, "arguments": arguments}]
    path = write_lines(
        tmp_path / "in.jsonl", {"sentence": "Ivo gave it up \x1b[2J", "frames": frames}
    )
    assert allennlp("show", path).stdout.splitlines() == [
        "Ivo gave it up  [2J",
        "  Quitting: gave ... up",
        "    Agent     Ivo",
        "    Activity  it",
        "",
    ]


def test_it_shows_a_gold_file():
    assert allennlp("show", FIXTURES / "conll/up1.conllu").stdout.count("    A0 ") == 12


def test_errors_are_named_beside_gold(tmp_path):
    gold, system = one_error_of_each_kind(tmp_path)
    assert allennlp("show", system, "--gold", gold).stdout.splitlines()[1:-1] == [
        "  gold Commerce_sell: sold",
        "    Seller  Mara",
        "    Goods   the old boat  [wrong boundary]",
        "    Buyer   to Ivo  [wrong role]",
        "    Time    Today  [missed]",
        "  predicted Commerce_sell: sold",
        "    Seller  Mara",
        "    Goods   old boat  [wrong boundary]",
        "    Money   to Ivo  [wrong role]",
        "    Place   in Leith  [spurious]",
    ]
    assert "also an input" in allennlp("show", system, "--gold", gold, "-o", gold).error


def test_filters():
    shown = allennlp("show", f"{FRAMENET}#train", "--frame", "Giving", "--role", "Time").stdout
    assert shown.count("\n\n") == shown.count("  Giving: ") == shown.count("    Time ") > 0


def test_text_cannot_turn_the_terminals_direction(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", {"sentence": "Mara \u202esold\u2066 it", "frames": []})
    assert allennlp("show", path).stdout == "Mara  sold  it\n\n"


def test_a_document_is_listed_by_sentence(tmp_path):
    path = write_lines(tmp_path / "in.jsonl", DOCUMENT | {"id": "T-1"})
    assert allennlp("show", path).stdout.split("\n\n") == [
        "# T-1, sentence 1 of 3\n🙂 Mara may not sell the boat.\n"
        "  Commerce_sell: sell  (0.90, negated, modal: may)\n"
        "    Seller  Mara\n    Goods   the boat",
        "# T-1, sentence 2 of 3\nIvo 🚤 gave it up.",
        "# T-1, sentence 3 of 3\nAda ate rice.\n  Ingestion: ate  (0.70)\n    Ingestor  Ada",
        "",
    ]
    beside = allennlp("show", path, "--gold", path, "--frame", "Ingestion").stdout
    assert "Mara" not in beside
    assert "predicted Ingestion: ate  (0.70)" in beside


@pytest.mark.parametrize(
    ("option", "name", "meant"),
    [
        ("--frame", "commerce sell", "Commerce_sell"),
        ("--frame", "Givng", "Giving"),
        ("--role", "SELLER", "Seller"),
        ("--role", "arg0", "ARG0"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(tmp_path, option, name, meant):
    path = write_lines(tmp_path / "in.jsonl", SALE)
    error = allennlp("show", path, option, name, "--lexicon", FRAMENET).error
    assert error.endswith(f"unknown {option[2:]} {name!r}; did you mean {meant!r}?")


def test_a_frame_that_the_file_happens_to_lack_is_no_error(tmp_path, capsys):
    path = write_lines(tmp_path / "in.jsonl", SALE)
    assert allennlp("show", path, "--frame", "Arriving") == ("", None)
    assert "has no frame 'Arriving'" in capsys.readouterr().err


@pytest.mark.parametrize("score", ["high", None, float("nan"), 7, [1]])
def test_a_score_that_is_no_probability_is_not_shown(tmp_path, score):
    record = SALE | {"frames": [SALE["frames"][0] | {"score": score}]}
    assert ": sold\n" in allennlp("show", write_lines(tmp_path / "in.jsonl", record)).stdout
