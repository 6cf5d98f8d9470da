import itertools
import json
import tarfile
from dataclasses import replace

import pytest
import torch
from allennlp.data import allennlp_collate

from fsrl_plugins import load
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.modules.one_pass import head
from tests.encoders import ENCODERS, write_encoder
from tests.support import (
    FRAMENET,
    SMALL_FRAME_PARSER,
    allennlp,
    roles_of,
    train,
    train_frame_parser,
    write_lines,
)

DEV = f"{FRAMENET}#dev"
SALE = "Mara sold the boat."


@pytest.fixture(scope="module")
def parser(frame_parser_archive):
    return load(frame_parser_archive)


def summary(parse):
    return [(each["frame"], each["target"]["text"], roles_of(each)) for each in parse["frames"]]


@pytest.mark.parametrize(
    "targets", [None, [{"text": "sold"}], [{"text": "sold", "frame": "Commerce_sell"}]]
)
def test_it_takes_nothing_or_targets_or_frames(parser, targets):
    assert summary(parser.parse({"sentence": SALE, "targets": targets})) == [
        ("Commerce_sell", "sold", [("Seller", "Mara"), ("Goods", "the boat")])
    ]


def test_what_is_given_is_kept_in_its_order(parser):
    targets = [{"text": "boat"}, {"text": "sold", "frame": "Giving"}]
    boat, sold = parser.parse({"sentence": SALE, "targets": targets})["frames"]
    # The lexicon has no unit "boat".
    assert boat["frame"] in parser._model.heads.frames.lexicon
    assert (boat["target"]["text"], sold["frame"], sold["score"]) == ("boat", "Giving", 1)
    with pytest.raises(InputError, match="did you mean 'Giving'"):
        parser.parse({"sentence": SALE, "targets": [{"text": "sold", "frame": "giving"}]})


def test_evaluate_reports_what_predict_and_score_give_in_each_setting(tmp_path):
    # A model that still errs tells the settings apart.
    archive = train_frame_parser(tmp_path / "run", 1)
    frames = [
        {
            "frame": "Giving",
            "target": {"text": "sold"},
            "arguments": [{"role": "Donor", "text": "Mara"}],
        }
    ]
    records = allennlp("predict", archive, DEV).lines
    gold = write_lines(tmp_path / "gold.jsonl", {"sentence": SALE, "frames": frames}, *records)
    reported, scored = allennlp("evaluate", archive, gold).json, {}
    for given in ("frames", "targets", "nothing"):
        output = tmp_path / f"{given}.jsonl"
        allennlp("predict", archive, gold, "--given", given, "--output-file", output)
        scored[given] = allennlp("score", gold, output, "--lexicon", FRAMENET).json
    assert reported["frame_accuracy"] < 1
    for name, given, key in [
        ("f1", "frames", "f1"),
        ("weighted_f1", "frames", "weighted_f1"),
        ("given_targets_f1", "targets", "f1"),
        ("frame_accuracy", "targets", "frame_accuracy"),
        ("end_to_end_f1", "nothing", "f1"),
        ("target_f1", "nothing", "target_f1"),
    ]:
        assert reported[name] == pytest.approx(scored[given][key])


def test_batches_and_chunks_change_no_parse(frame_parser_archive, parser, monkeypatch):
    texts = [sentence.text for sentence in parser.reader.read_sentences(DEV)]
    together = list(map(summary, parser.stream(texts)))
    assert [summary(parser.parse(text)) for text in texts] == together
    monkeypatch.setattr(head, "_AT_A_TIME", 12)
    assert list(map(summary, parser.stream(texts))) == together


def test_the_encoder_reads_each_sentence_once(parser):
    rows = []
    transformer = parser._model.encoder.transformer
    with transformer.register_forward_hook(
        lambda _, inputs, __: rows.append(len(inputs[1].lengths))
    ):
        parse = parser.parse(f"{SALE} Ivo ate the soup and Lena ate the rice.")
    assert sum(rows) == len(parse["sentences"]) == 2


def test_a_sentence_beyond_the_window_loses_no_target(parser):
    text = "Mara sold the boat " * 200
    targets = [{"start": start, "end": start + 4} for start in range(5, len(text), 19)]
    frames = parser.parse({"sentence": text, "targets": targets})["frames"]
    assert [frame["target"] for frame in frames] == [{**each, "text": "sold"} for each in targets]
    found = [frame["target"]["start"] for frame in parser.parse(text)["frames"]]
    assert found == sorted(set(found))
    assert found[-1] > 0.95 * len(text)
    for frame in frames:
        spans = [(each["start"], each["end"]) for each in frame["arguments"]]
        assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans))


def test_a_target_whose_pieces_lie_windows_apart_comes_back_whole(parser):
    pieces = [{"text": "gave"}, {"text": "up"}]
    record = {"sentence": f"Ivo gave {'the boat ' * 300}up", "targets": [{"pieces": pieces}]}
    (frame,) = parser.parse(record)["frames"]
    assert [piece["text"] for piece in frame["target"]["pieces"]] == ["gave", "up"]


def test_typeset_and_treebank_quotes_give_the_encoder_the_same_pieces(parser):
    def pieces(record):
        (instance,) = parser.reader.sentence_to_instances(*parse_record(record))
        return instance["inputs"].human_readable_repr()

    tokens = ["``", "I", "do", "n't", "''", "-LRB-", "U.S.", "-RRB-"]
    assert pieces({"sentence": "“I don’t” (U.S.)"}) == pieces({"tokens": tokens})


def test_an_exemplar_teaches_nothing_about_where_targets_start(frame_parser_archive):
    parser = load(frame_parser_archive)
    exemplar = next(parser.reader.read_sentences(f"{FRAMENET}#exemplars"))

    def gradient(sentence):
        batch = allennlp_collate(parser.reader.sentence_to_instances(sentence, labelled=True))
        loss = parser._model.train()(**batch)["loss"]
        return (
            torch.autograd.grad(loss, parser._model.heads.frames.finder.start.weight)[0].abs().sum()
        )

    assert gradient(exemplar) == 0 < gradient(replace(exemplar, all_targets=True))


def test_a_role_can_take_a_second_span_and_a_sentence_no_target(tmp_path):
    arguments = [{"role": "Seller", "text": "a sailor"}, {"role": "Seller", "text": "who"}]
    frame = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": arguments}
    records = [
        {"sentence": "a sailor , who sold", "frames": [frame]},
        {"sentence": "the old clock", "frames": []},
    ]
    data = write_lines(tmp_path / "data.jsonl", *records * 60)
    archive = train_frame_parser(tmp_path / "run", 6, FSRL_TRAIN=data, FSRL_DEV=data)
    parses = load(archive).stream(record["sentence"] for record in records)
    assert list(map(summary, parses)) == [
        [("Commerce_sell", "sold", [("Seller", "a sailor"), ("Seller", "who")])],
        [],
    ]


@pytest.mark.parametrize("kind", ENCODERS)
def test_other_encoders_train_and_load(tmp_path, kind):
    encoder = write_encoder(kind, tmp_path / "encoder")
    archive = train_frame_parser(tmp_path / "run", 1, FSRL_TRAIN=DEV, FSRL_ENCODER=encoder)
    trained = json.loads((tmp_path / "run/metrics.json").read_text())["best_validation_loss"]
    assert allennlp("evaluate", archive, DEV).json["loss"] == pytest.approx(trained)


def test_it_trains_and_predicts_in_bf16(tmp_path):
    settings = {**SMALL_FRAME_PARSER, "model.encoder.transformer.precision": "bf16"}
    data = {"FSRL_TRAIN": DEV, "FSRL_ENCODER": "fixtures/tiny_bert"}
    archive = train("frame_parser_fn17", tmp_path, {**settings, "trainer.num_epochs": 1}, **data)
    assert allennlp("evaluate", archive, DEV).json["frame_accuracy"] > 0.9


def test_a_shrunk_archive_has_no_definition_and_parses_alike(tmp_path, frame_parser_archive):
    small = tmp_path / "small.tar.gz"
    assert allennlp("shrink", frame_parser_archive, small).error is None
    with tarfile.open(small) as tar:
        assert b"swallows" not in tar.extractfile("assets/lexicon.json").read()
    before, after = (allennlp("predict", each, DEV).lines for each in (frame_parser_archive, small))
    assert list(map(summary, before)) == list(map(summary, after))
    assert "also an input" in allennlp("shrink", small, small).error
