from tests.support import FIXTURES, FRAMENET, allennlp, one_error_of_each_kind, write_lines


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
