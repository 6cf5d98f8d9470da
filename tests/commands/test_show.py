from tests.support import FIXTURES, allennlp, write_lines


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
