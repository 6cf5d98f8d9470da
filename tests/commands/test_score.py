from pathlib import Path

from tests.support import FIXTURES, FRAMENET, allennlp, one_error_of_each_kind, write_lines

XML = Path(FRAMENET, "fulltext/KBEval__MIT.xml")
CONLL = FIXTURES / "conll/conll2009-dev.txt"


def selling(sentence, goods):
    arguments = [{"role": "Seller", "text": "Mara"}, {"role": "Goods", "text": goods}]
    frame = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": arguments}
    return {"sentence": sentence, "frames": [frame]}


def test_weights_come_from_the_gold_release_or_the_lexicon_flag():
    assert "weighted_f1" not in allennlp("score", XML, XML).json
    assert allennlp("score", XML, XML, "--lexicon", FRAMENET).json["weighted_f1"] == 1
    assert allennlp("score", f"{FRAMENET}#dev", XML).json["weighted_f1"] == 1


def test_white_space_may_differ_and_unannotated_sentences_are_not_scored(tmp_path):
    gold = write_lines(
        tmp_path / "gold.jsonl",
        {"sentence": "Mara sold it"},
        selling("Mara sold Ivo 's boat .", "Ivo 's boat"),
    )
    right = selling(" Mara sold Ivo's boat.", "Ivo's boat")
    for records in ([right], [selling("Mara sold it", "it"), right]):
        scores = allennlp("score", gold, write_lines(tmp_path / "system.jsonl", *records)).json
        assert (scores["f1"], scores["gold_arguments"]) == (1, 2)


def test_layouts_can_be_mixed():
    assert allennlp("score", CONLL, FIXTURES / "conll/up1.conllu").json["semantic_f1"] == 1


def test_files_that_do_not_line_up_are_refused(tmp_path):
    sentences, system = CONLL.read_text().split("\n\n"), tmp_path / "system.txt"
    system.write_text("\n\n".join(sentences[:5]))
    assert f"has 5 sentences, and {CONLL} 12" in allennlp("score", CONLL, system).error
    system.write_text("\n\n".join(sentences[1:]))
    assert (
        f"system.txt:1: its text differs from that at {CONLL}:1"
        in allennlp("score", CONLL, system).error
    )


def test_the_breakdown_sorts_errors_and_scores(tmp_path):
    files = one_error_of_each_kind(tmp_path)
    result = allennlp("score", *files, "--breakdown", "--lexicon", FRAMENET).json

    def column(table, name):
        return {label: row[name] for label, row in result[table].items()}

    assert result["errors"] == {"wrong_role": 1, "wrong_boundary": 1, "missed": 1, "spurious": 1}
    assert column("by_core_type", "recall") == {"Core": 1 / 3, "Peripheral": 0, "?": 0}
    assert column("by_span_length", "gold_arguments") == {"1": 2, "2": 1, "3-4": 1}
    assert column("by_distance", "recall") == {"1": 0.5, "2": 0, "3-4": 0, "8-15": 0}
    assert column("by_role", "f1")["Seller"] == 1
    assert column("by_frame", "f1") == {"Commerce_sell": result["f1"]}


def test_the_breakdown_adds_up_for_dependency_srl(tmp_path):
    gold = FIXTURES / "conll/up1.conllu"
    system = tmp_path / "system.conllu"
    system.write_text(gold.read_text().replace("A1", "A2", 3).replace(".01", ".02"))
    result = allennlp("score", gold, system, "--breakdown").json
    assert result["errors"] == {"wrong_role": 3, "wrong_boundary": 0, "missed": 0, "spurious": 0}
    for table in ("by_role", "by_frame", "by_distance"):
        right = sum(row["recall"] * row["gold_arguments"] for row in result[table].values())
        assert round(right) == result["gold_arguments"] - 3


def test_a_missed_target_does_not_count_against_frame_accuracy(tmp_path):
    def write(name, **frames):
        labels = [{"frame": frame, "target": {"text": word}} for word, frame in frames.items()]
        return write_lines(tmp_path / name, {"sentence": "sold gave ran", "frames": labels})

    gold = write("gold.jsonl", sold="A", gave="B", ran="C")
    scores = allennlp("score", gold, write("system.jsonl", sold="A", gave="C")).json
    assert (scores["frame_accuracy"], scores["target_f1"]) == (0.5, 0.8)


def labelled(path, all_targets=True, **targets):
    """Each target has its frame, and then the roles of "a" and of "b"."""
    frames = [
        {
            "frame": name,
            "target": {"text": word},
            "arguments": [{"role": r, "text": t} for r, t in zip(roles, "ab", strict=False)],
        }
        for word, (name, *roles) in targets.items()
    ]
    return write_lines(
        path, {"sentence": "a b p q r s", "frames": frames, "all_targets": all_targets}
    )


def test_the_breakdown_puts_each_error_down_to_the_first_step_that_failed(tmp_path):
    gold = labelled(tmp_path / "gold", p="FXY", q="GXY", r="HXY")
    system = labelled(tmp_path / "system", p="FZ", q="HX", s="FX")
    result = allennlp("score", gold, system, "--breakdown").json
    assert result["errors_by_cause"] == {
        "missed_target": {"targets": 1, "missed": 2},
        "spurious_target": {"targets": 1, "spurious": 1},
        "wrong_frame": {"targets": 1, "missed": 2, "spurious": 1},
        "roles": {"wrong_role": 1, "wrong_boundary": 0, "missed": 1, "spurious": 0},
    }
    assert result["errors"] == {"wrong_role": 1, "wrong_boundary": 0, "missed": 5, "spurious": 2}
    assert result["frame_confusions"] == [{"gold": "G", "predicted": "H", "count": 1}]
    assert result["role_confusions"] == [{"gold": "X", "predicted": "Z", "count": 1}]


def test_a_target_that_partial_gold_does_not_list_is_no_error(tmp_path):
    gold = labelled(tmp_path / "gold", all_targets=False, p="FX", q="GX")
    system = labelled(tmp_path / "system", p="FXY", s="FXY")
    result = allennlp("score", gold, system, "--breakdown").json
    assert (result["precision"], result["recall"], result["target_f1"]) == (0.5, 0.5, 2 / 3)
    assert result["errors_by_cause"]["spurious_target"] == {"targets": 0, "spurious": 0}
