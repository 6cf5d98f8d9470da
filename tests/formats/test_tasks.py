import pytest

from tests.support import FIXTURES, PROPBANK, allennlp, write_lines


def record(name, role, text, **marks):
    arguments = [{"role": role, "text": text}]
    frame = {"frame": name, "target": {"text": "sold"}, "arguments": arguments, **marks}
    return {"sentence": "Mara sold the boat", "frames": [frame]}


@pytest.mark.parametrize(
    ("line", "key", "arcs"),
    [
        (record("Commerce_sell", "Goods", "boat"), "target_f1", False),
        (record("shop.sale", "Goods", "boat"), "target_f1", False),
        (record("sell.01", "ARG1", "the boat"), "span_f1", False),
        (record("sell.01", "ARG1", "boat", task="propbank"), "span_f1", False),
        (record("sell.01", "A1", "boat"), "semantic_f1", True),
        (record("v-w1f1", "PAT", "boat", task="dependency"), "semantic_f1", True),
    ],
)
def test_a_file_is_scored_and_drawn_by_what_it_holds(tmp_path, line, key, arcs):
    path = write_lines(tmp_path / "a.jsonl", line)
    scores = allennlp("score", path, path).json
    assert {"target_f1", "span_f1", "semantic_f1"} & set(scores) == {key}
    allennlp("show", path, "-o", tmp_path / "a.html")
    assert ("<svg" in (tmp_path / "a.html").read_text()) == arcs


def test_two_layers_are_scored_one_at_a_time(tmp_path):
    def both(role):
        frames = record("Commerce_sell", "Goods", "the boat", task="frames")
        frames["frames"] += record("sell.01", role, "the boat", task="propbank")["frames"]
        return write_lines(tmp_path / f"{role}.jsonl", frames)

    gold, system = both("ARG1"), both("ARG2")
    assert allennlp("score", gold, system).json["f1"] == 1
    assert allennlp("score", gold, system, "--task", "propbank").json["f1"] == 0
    alone = write_lines(tmp_path / "alone.jsonl", record("sell.01", "ARG1", "the boat"))
    assert allennlp("score", alone, gold).json["span_f1"] == 1


def test_files_of_two_tasks_are_refused():
    error = allennlp("score", PROPBANK / "dev.gold_conll", FIXTURES / "conll/up1.conllu").error
    assert "dev.gold_conll holds propbank" in error
    assert "up1.conllu holds dependency" in error
