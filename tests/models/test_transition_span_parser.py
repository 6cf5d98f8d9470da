"""The transition parser that reads a parser of PropBank spans."""

import json
import pickle
import shutil

import pytest

from fsrl_plugins import load
from tests.support import FIXTURES, SMALL_PARSER, allennlp, roles_of, train, write_lines

RAW_TEXT = "transition/transition_upb_raw_text"
TRAIN, DEV = (FIXTURES / f"conll/up1-english-{name}.conllu" for name in ("train", "dev"))
SPANS = FIXTURES / "archives/one_pass-format-2.tar.gz"
SMALL = {**SMALL_PARSER, "model.head_words.dim": 16, "trainer.optimizer.lr": 0.02}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Its span parser's own archive is gone."""
    folder = tmp_path_factory.mktemp("reads_spans")
    parent = shutil.copy(SPANS, folder)
    data = {"FSRL_TRAIN": TRAIN, "FSRL_DEV": DEV, "FSRL_PARENT": parent}
    trained = train(RAW_TEXT, folder / "run", {**SMALL, "trainer.num_epochs": 7}, **data)
    (folder / SPANS.name).unlink()
    return trained


def test_it_learns_and_its_archive_stands_alone(archive, tmp_path):
    scores = allennlp("evaluate", archive, DEV).json
    trained = json.loads((archive.parent / "metrics.json").read_text())
    assert scores["loss"] == pytest.approx(trained["best_validation_loss"], rel=1e-4)
    assert scores["f1"] > 0.85
    assert allennlp("shrink", archive, tmp_path / "small.tar.gz").error is None
    text = b"The teacher sold the boat to Ivo. Lena ate the soup.\n\n"
    document, _ = allennlp("predict", tmp_path / "small.tar.gz", "-", stdin=text).lines
    assert [frame["frame"] for frame in document["frames"]] == ["sell.01", "eat.01"]
    assert roles_of(document["frames"][1]) == [("ARG0", "Lena"), ("ARG1", "soup")]


def test_training_leaves_the_span_parser_as_it_was(archive):
    own, parent = load(archive)._model.span_parser.head, load(SPANS)._model.heads["propbank"]
    assert all(map(lambda a, b: a.equal(b), own.parameters(), parent.parameters()))


@pytest.mark.parametrize("beam_size", [1, 4])
def test_neither_syntax_nor_the_batch_changes_an_argument(archive, beam_size):
    predictor = load(archive, overrides={"model.beam_size": beam_size})
    for line in list(predictor.predict_corpus(str(DEV)))[:10]:
        alone = predictor.predict_json({"tokens": line["tokens"]})
        assert list(map(roles_of, alone["frames"])) == list(map(roles_of, line["frames"]))


def test_any_length_and_a_pickled_instance_are_parsed(archive):
    predictor = load(archive)
    assert predictor.predict_json({"tokens": ["."]})["frames"] == []
    tokens = ["antidisestablishmentarianism"] * 60 + ["Lena", "ate", "the", "soup", "."] * 50
    record = {"tokens": tokens, "targets": [{"start": 1745, "end": 1748}]}
    assert [frame["frame"] for frame in predictor.predict_json(record)["frames"]] == ["eat.01"]

    instance = next(iter(predictor.reader.read(str(DEV))))
    copy = pickle.loads(pickle.dumps(instance))
    predictor.reader.apply_token_indexers(copy)
    assert predictor._model.frames_of([copy]) == predictor._model.frames_of([instance])


def test_it_trains_on_data_with_no_trees_and_senses_of_its_own(tmp_path):
    arguments = [{"role": "Seller", "text": "Mara"}]
    frames = [{"frame": "sell.trade", "target": {"text": "sold"}, "arguments": arguments}]
    path = write_lines(tmp_path / "own.jsonl", {"sentence": "Mara sold it", "frames": frames})
    own = {**SMALL, "model.span_parser.senses": False, "trainer.num_epochs": 12}
    archive = train(RAW_TEXT, tmp_path / "run", own, FSRL_TRAIN=path, FSRL_PARENT=SPANS)
    (frame,) = load(archive).predict_json({"sentence": "Mara sold it"})["frames"]
    assert (frame["frame"], roles_of(frame)) == ("sell.trade", [("Seller", "Mara")])


def test_with_trees_it_trains_and_asks_for_them(tmp_path):
    config, quick = "transition/transition_upb_given_trees", {**SMALL, "trainer.num_epochs": 1}
    archive = train(config, tmp_path / "run", quick, FSRL_TRAIN=DEV, FSRL_PARENT=SPANS)
    assert allennlp("evaluate", archive, DEV).json["gold_arguments"] > 0
    assert "needs heads" in allennlp("predict", archive, "-", stdin=b"Mara sold it.").error


@pytest.mark.parametrize(
    ("parent", "overrides", "cause"),
    [
        ("crf-format-2", {}, "crf-format-2.tar.gz: a span parser is a one-pass parser with a Prop"),
        ("one_pass-format-2", {"dataset_reader.span_parser": None}, "its reader needs the same"),
    ],
)
def test_a_wrong_span_parser_is_explained(tmp_path, parent, overrides, cause):
    arguments = f"training_configs/{RAW_TEXT}.jsonnet", "-s", tmp_path, "-o", json.dumps(overrides)
    parent = FIXTURES / f"archives/{parent}.tar.gz"
    assert cause in allennlp("train", *arguments, FSRL_TRAIN=DEV, FSRL_PARENT=parent).error
