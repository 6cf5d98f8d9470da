"""From a teacher and a folder of text to a shrunk student, as docs/distillation.md has it."""

import gzip
import json
import multiprocessing
import os
import random
import signal
import tarfile
import textwrap
from contextlib import chdir

import pytest
import torch

from fsrl_plugins import load
from fsrl_plugins.distillation import labelling
from fsrl_plugins.distillation.held_out import dev_and_test, teachers_sets
from fsrl_plugins.distillation.store import Store, open_store
from fsrl_plugins.formats.passages import read_annotated
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.training import ScaleToData, checkpointer
from tests.literal.overlap import overlaps
from tests.support import (
    FIXTURES,
    FRAMENET,
    PROPBANK,
    ROOT,
    TINY_BERT,
    allennlp,
    roles_of,
    train,
    write_lines,
)

BOTH = FIXTURES / "archives/one_pass-format-2.tar.gz"
QUICK = {"data_loader.batch_sampler.batch_size": 16, "trainer.num_epochs": 1}
SALE = "Mara sold the boat to Ivo."


def sentences(path):
    return [one.tokens for one in read_annotated(str(path))]


def label(teacher, *arguments, into, **variables):
    with chdir(ROOT):
        return allennlp("label", teacher, *arguments, "--output-dir", into, **variables)


def labels_in(folder):
    with gzip.open(folder / "labels.jsonl.gz") as lines:
        return list(map(json.loads, lines))


def config_of(archive):
    with tarfile.open(archive) as tar:
        return json.load(tar.extractfile("config.json"))


def small(head, **more):
    sizes = {f"model.{head}.hidden_dim": 32, "trainer.optimizer.parameter_groups": None}
    crf = {"model.frames.crf.hidden_dim": 32} if head == "frames" else {}
    return QUICK | sizes | crf | {"trainer.optimizer.lr": 1e-2} | more


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """The fixtures' own sentences, dev and test among them."""
    folder = tmp_path_factory.mktemp("texts")
    (folder / "more").mkdir()
    for split in ("train", "dev", "test"):
        lines = (" ".join(words).replace(" .", ".") for words in sentences(f"{FRAMENET}#{split}"))
        wrapped = textwrap.fill(" ".join(lines), 60)
        (folder / f"more/{split}.txt").write_text(wrapped, newline="\r\n")
    (folder / "empty.txt").touch()
    return folder


@pytest.fixture(scope="module")
def labelled(frame_parser_archive, texts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    return folder, label(frame_parser_archive, texts, into=folder).json


def test_the_labels_are_the_teachers_shuffled_and_without_its_dev_and_test(
    labelled, frame_parser_archive
):
    folder, counts = labelled
    held_out = sentences(f"{FRAMENET}#dev") + sentences(f"{FRAMENET}#test")
    read = sentences(f"{FRAMENET}#train") + held_out
    allowed = [tuple(words) for words in read if not overlaps(words, held_out)]
    records = labels_in(folder)
    found = [tuple(record["tokens"]) for record in records]
    assert sorted(found) == sorted(set(allowed))
    assert found not in (sorted(found), list(dict.fromkeys(allowed)))
    assert counts == {
        "sentences_read": len(read),
        "dropped_as_held_out": len(read) - len(allowed),
        "dropped_as_repeats": len(allowed) - len(found),
        "labelled": len(found),
        "labelled_before": 0,
        "held_out": [f"{FRAMENET}#dev", f"{FRAMENET}#test"],
    }
    assert records == load(frame_parser_archive).predict_batch_json(
        [{"tokens": list(w)} for w in found]
    )


def test_a_student_learns_from_the_labels_alone_and_shrinks(labelled, tmp_path):
    variables = {"FSRL_TEACHER_LABELS": labelled[0], "FSRL_ENCODER": TINY_BERT}
    settings = small("frames", **{"data_loader.sentences_per_epoch": 1000, "trainer.no_grad": []})
    student = train("distillation/student", tmp_path / "run", settings, **variables)
    assert allennlp("shrink", student, shrunk := tmp_path / "small.tar.gz").error is None
    assert config_of(shrunk)["validation_data_path"] == f"{FRAMENET}#dev"
    assert allennlp("evaluate", shrunk, f"{FRAMENET}#test").json["end_to_end_f1"] > 0.6


def test_a_propbank_student_takes_gold_and_drops_its_own_test_set(tmp_path):
    text = sentences(PROPBANK / "train.gold_conll")[:40]
    (tmp_path / "text").write_text("\n".join(map(" ".join, text)))
    kept = label(BOTH, tmp_path / "text", "--task", "propbank", into=tmp_path / "labels").json
    first, *_ = labels_in(tmp_path / "labels")
    gold, test = PROPBANK / "dev.gold_conll", write_lines(tmp_path / "test.jsonl", first)
    variables = {"FSRL_TEACHER_LABELS": tmp_path / "labels", "FSRL_ENCODER": TINY_BERT}
    wrong = allennlp("train", "training_configs/distillation/student.jsonnet", **variables)
    assert "`student_propbank`" in wrong.error

    variables |= {"FSRL_TRAIN": gold, "FSRL_TEST": test}
    settings = small("propbank", validation_data_path=None)
    student = train("distillation/student_propbank", tmp_path / "run", settings, **variables)
    config, parser = config_of(student), load(student)
    assert "pos" in parser.parse({"sentence": SALE, "targets": [{"text": "sold"}]})["frames"][0]
    seen = [one["sentence"].metadata for one in parser.reader.read(config["train_data_path"])]
    taught = [one.tokens for one in seen if "labels.jsonl" in one.place]
    allowed = [r["tokens"] for r in labels_in(tmp_path / "labels")]
    assert taught == [words for words in allowed if not overlaps(words, [first["tokens"]])]
    assert len(taught) < kept["labelled"]
    assert len(seen) - len(taught) == pytest.approx(3 * len(sentences(gold)), abs=1)


def test_a_parent_gains_the_teachers_frames_and_language(tmp_path, monkeypatch):
    tickets = FIXTURES / "tickets"
    data = {f"FSRL_{name.upper()}": tickets / f"{name}.jsonl" for name in ("train", "dev")}
    data |= {"FSRL_LEXICON": tickets / "lexicon.json", "FSRL_ENCODER": TINY_BERT}
    teacher = train(
        "frame_parser_fn17", tmp_path / "t", small("frames"), FSRL_LANGUAGE="it", **data
    )
    (tmp_path / "text").write_text("Il database crashed.\nLena l'ha fixed.\n")
    assert label(teacher, tmp_path / "text", into=tmp_path / "labels").json["labelled"] == 2
    assert ["Lena", "l'", "ha", "fixed", "."] in [
        r["tokens"] for r in labels_in(tmp_path / "labels")
    ]

    rates, on_start = [], ScaleToData.on_start

    def watched(self, trainer, **options):
        on_start(self, trainer, **options)
        rates.extend(trainer._learning_rate_scheduler.base_values)

    monkeypatch.setattr(ScaleToData, "on_start", watched)
    variables = {"FSRL_TEACHER_LABELS": tmp_path / "labels", "FSRL_PARENT": BOTH}
    student = load(train("distillation/student", tmp_path / "s", QUICK, **variables))
    assert {"Outage", "Commerce_sell"} <= set(student._model.heads.frames.lexicon)
    assert student.reader.language == "it"
    assert rates == pytest.approx([rate * (2 / 350_000) ** 0.5 for rate in (4e-4, 1.5e-3)])
    log = (tmp_path / "s/out.log").read_text()
    assert ("epoch 1" in log, "is not empty" in log) == (True, False)

    settings = {"model.archive_file": str(teacher), "data_loader.batch_sampler.min_batches": 1}
    child = train(
        "frame_parser/finetune", tmp_path / "c", QUICK | settings, FSRL_TRAIN=data["FSRL_DEV"]
    )
    assert load(child).reader.language == "it"


def test_labelling_goes_on_after_a_kill_and_does_only_what_is_new(
    labelled, frame_parser_archive, texts, tmp_path, monkeypatch
):
    monkeypatch.setattr(FramePredictor, "tokens_in_a_batch", 40)
    folder, add_labels = tmp_path / "labels", Store.add_labels

    def dies_in_the_third_write(store, rows):
        def dying():
            yield from rows
            if store.count() - store.count(unlabelled=True) > 40:
                os.kill(os.getpid(), signal.SIGKILL)

        add_labels(store, dying())

    def job():
        Store.add_labels = dies_in_the_third_write
        label(frame_parser_archive, texts, into=folder)

    process = multiprocessing.get_context("fork").Process(target=job)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    config = "training_configs/distillation/student.jsonnet"
    assert "not finished" in allennlp("train", config, FSRL_TEACHER_LABELS=folder).error

    asked, teach = [], labelling._labelled
    monkeypatch.setattr(labelling, "_labelled", lambda t, r: asked.extend(r) or teach(t, r))
    assert label(frame_parser_archive, texts, into=folder).json["labelled_before"] == 40
    whole = labels_in(labelled[0])
    assert (labels_in(folder), len(asked)) == (whole, len(whole) - 40)

    (tmp_path / "new.txt").write_text("Ivo gave Mara ten boats.")
    mine = write_lines(tmp_path / "mine.jsonl", {"sentence": whole[0]["sentence"]})
    label(frame_parser_archive, texts, tmp_path / "new.txt", into=folder, FSRL_TEST=mine)
    (new,) = (record for record in labels_in(folder) if record not in whole)
    assert (new["sentence"], len(asked)) == ("Ivo gave Mara ten boats .", len(whole) - 39)
    assert whole[0] not in labels_in(folder)


def test_a_student_recovers_to_the_same_weights(labelled, tmp_path):
    settings = QUICK | {
        "trainer.num_epochs": 2,
        "validation_data_path": None,
        "train_data_path.gold_passes": 0.2,
        "data_loader.max_instances_in_memory": 32,
        "data_loader.batches_per_epoch": 3,
        "trainer.checkpointer.save_every_num_batches": 2,
    }
    variables = {"FSRL_TEACHER_LABELS": labelled[0], "FSRL_TRAIN": f"{FRAMENET}#train"}
    variables |= {"FSRL_PARENT": BOTH}

    def run(name, *flags):
        options = "-s", tmp_path / name, "-o", json.dumps(settings), *flags
        return allennlp(
            "train", "training_configs/distillation/student.jsonnet", *options, **variables
        )

    def stop_in_the_second_epoch(state, path, save=checkpointer.save_whole):
        if "e2_b0" in path.name:
            raise KeyboardInterrupt
        save(state, path)

    assert run("alone").error is None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checkpointer, "save_whole", stop_in_the_second_epoch)
        assert run("stopped").error == "130"
    assert run("stopped", "--recover").error is None
    weights = (
        torch.load(tmp_path / name / "model_state_e2_b0.th") for name in ("alone", "stopped")
    )
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_an_exemplar_keeps_its_own_labels_and_gains_the_teachers(frame_parser_archive, tmp_path):
    gift = {"frame": "Giving", "target": {"text": "sold"}}
    gift["arguments"] = [{"role": "Donor", "text": "Mara"}]
    text = "Hi.  Mara sold the boat, and Ivo ate the soup."
    partial = {"text": text, "frames": [gift], "all_targets": False}
    write_lines(tmp_path / "mine.jsonl", partial)
    label(frame_parser_archive, tmp_path / "mine.jsonl", into=tmp_path / "labels")
    (record,) = (each for each in labels_in(tmp_path / "labels") if "sold" in each["tokens"])
    own, *others = record["frames"]
    assert (own["frame"], roles_of(own)) == ("Giving", [("Donor", "Mara")])
    assert [each["target"]["text"] for each in others] == ["ate"]


def test_bad_files_are_named_and_cost_only_themselves(tmp_path):
    (texts := tmp_path / "texts").mkdir()
    (texts / "latin.txt").write_bytes(b"Le caf\xe9.\nIvo ate ten soups.\n")
    (texts / "noise").write_bytes(b"\0" + random.Random(0).randbytes(999))
    for _ in range(2):  # The labels of the first run are no input of the second.
        result = label(BOTH, texts, into=texts / "labels")
        assert "latin.txt:1: character 7 is not UTF-8" in result.error
        assert "noise: this is UTF-16 or a binary file" in result.error
        assert json.loads(result.stdout)["sentences_read"] == 1
    assert [record["sentence"] for record in labels_in(texts / "labels")] == ["Ivo ate ten soups ."]


def test_what_would_spoil_a_folder_or_a_score_is_refused(labelled, texts, tmp_path):
    new = tmp_path / "new"
    assert "another teacher" in label(BOTH, texts, into=labelled[0]).error
    assert "holds other files" in label(BOTH, texts, into=texts / "more").error
    assert "no such file" in label(BOTH, texts, "--held-out", "dev.jsonl", into=new).error
    assert "one-pass" in label(FIXTURES / "archives/crf-format-2.tar.gz", texts, into=new).error
    assert not new.exists()
    assert "no sentence to label" in label(BOTH, texts, "--held-out", texts, into=new).error
    with open_store(new / "progress.sqlite"):
        assert "another job" in label(BOTH, texts, into=new).error
    config = "training_configs/distillation/student.jsonnet"
    assert (
        "`allennlp label` makes one" in allennlp("train", config, FSRL_TEACHER_LABELS=texts).error
    )


def test_a_test_set_is_found_beside_its_dev_set(tmp_path, monkeypatch):
    (folder := tmp_path / "devices").mkdir()
    dev, test = (str(folder / f"ewt.{split}.gold_conll") for split in ("dev", "test"))
    assert dev_and_test(dev, None) == [dev]
    (folder / "ewt.test.gold_conll").touch()
    monkeypatch.setenv("FSRL_DATA", str(tmp_path))
    config = {
        "validation_data_path": "data/devices/ewt.dev.gold_conll",
        "dataset_reader": {"lexicon": "framenet_v17"},
    }
    assert teachers_sets(config, "propbank") == ([dev], [dev, test])
    splits = ["framenet_v17#dev", "framenet_v17#test"]
    assert teachers_sets(config, "frames") == (splits[:1], splits)
    # A student must never choose its epoch on a test set.
    config = {"test_data_path": test, "dataset_reader": {}}
    assert teachers_sets(config, "propbank") == ([], [test])
