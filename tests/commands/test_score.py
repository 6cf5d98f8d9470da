from pathlib import Path

from tests.support import FIXTURES, FRAMENET, allennlp, write_lines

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
