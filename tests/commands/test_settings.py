"""A wrong setting gets one line, and costs no work."""

import errno
import json
import re
import shutil

import pytest
import torch
from safetensors.torch import load_file

from fsrl_plugins.training import checkpointer
from tests.encoders import write_encoder
from tests.support import (
    FIXTURES,
    FRAMENET,
    SMALL_FRAME_PARSER,
    TINY_BERT,
    allennlp,
    train,
    write_lines,
)

DEMO, INPUT = "training_configs/demo.jsonnet", FIXTURES / "input.jsonl"
QUICK = json.dumps({"trainer.num_epochs": 1, "dataset_reader.max_instances": 16})
WRONG = {
    '{"model.alow_overlap": true}': "alow_overlap",
    '{"modle.crf": 1}': "modle.crf",
    '{"allow_overlap": true}': "there is no setting allow_overlap",
    '{"model.crf.rank": "many"}': "wrong name or type",
    '{"model.allow_overlap": [1]}': "wrong name or type",
    '{"model.crf.rnak": 1}': "rnak",
    '{"model": ': "--overrides",
    "[1]": "must be a JSON object",
}


@pytest.mark.parametrize("command", ["train", "predict", "evaluate", "shrink"])
def test_a_wrong_override(tmp_path, crf_archive, command):
    arguments = {
        "train": [DEMO, "-s", tmp_path / "run"],
        "predict": [crf_archive, INPUT],
        "evaluate": [crf_archive, f"{FRAMENET}#dev"],
        "shrink": [crf_archive, tmp_path / "small.tar.gz"],
    }[command]
    for overrides, cause in WRONG.items():
        error = allennlp(command, *arguments, "-o", overrides).error
        assert (cause in error, "\n" in error) == (True, False), error
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ('{"trainer.num_epoch": 1}', "did you mean trainer.num_epochs?"),
        ('{"trainer.optimizer.type": "torch.optim.SGD"}', "its archive could not be loaded"),
    ],
)
def test_training_does_not_start(tmp_path, overrides, cause):
    assert cause in allennlp("train", DEMO, "-s", tmp_path, "-o", overrides).error


def test_a_config_that_is_no_object(tmp_path):
    (tmp_path / "a.json").write_text("[]")
    assert "a config is an object" in allennlp("train", tmp_path / "a.json").error


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_gpu_that_is_not_there(crf_archive, command):
    error = allennlp(command, crf_archive, INPUT, "--cuda-device", 99).error
    assert error.startswith("error: there is no GPU 99")


def test_an_earlier_run_outlives_a_failed_or_dry_start(tmp_path, crf_archive):
    run = shutil.copytree(crf_archive.parent, tmp_path / "run")
    command = "train", DEMO, "-s", run, "-o", QUICK
    assert all(flag in allennlp(*command).error for flag in ("--recover", "--force", "-s"))
    assert "no such" in allennlp(*command, "--force", FSRL_TRAIN="nowhere#train").error
    assert allennlp(*command, "--force", "--dry-run").error is None
    assert (run / "model.tar.gz").read_bytes() == crf_archive.read_bytes()
    assert allennlp(*command, "--force").error is None
    assert (run / "model.tar.gz").read_bytes() != crf_archive.read_bytes()
    assert list(tmp_path.iterdir()) == [run]


def test_a_disk_that_fills_within_a_checkpoint(tmp_path, monkeypatch):
    class Filling:
        room = 5000

        def write(self, data):
            self.room -= len(data)
            if self.room < 0:
                raise OSError(errno.ENOSPC, "No space left on device")

        def flush(self):
            pass

    monkeypatch.setattr(checkpointer, "save_whole", lambda state, _: torch.save(state, Filling()))
    assert (
        "No space left on device; free some"
        in allennlp("train", DEMO, "-s", tmp_path, "-o", QUICK).error
    )


@pytest.mark.parametrize("config", ["demo", "frame_parser_fn17"])
def test_a_role_that_its_frame_lacks_stops_training(tmp_path, config):
    arguments = [{"role": "Vendor", "text": "Mara"}]
    frame = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": arguments}
    data = write_lines(tmp_path / "a.jsonl", {"sentence": "Mara sold it.", "frames": [frame]})
    variables = {"FSRL_TRAIN": data, "FSRL_LEXICON": FRAMENET, "FSRL_ENCODER": TINY_BERT}
    path = f"training_configs/{config}.jsonnet"
    error = allennlp("train", path, "-s", tmp_path / "run", **variables).error
    assert "a.jsonl:1: Commerce_sell has no role 'Vendor'; its roles are Seller" in error


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "modernbert", "xlnet", "albert"])
def test_the_lowest_layers_are_frozen_and_a_cut_encoder_loads(tmp_path, kind):
    settings = {key: value for key, value in SMALL_FRAME_PARSER.items() if "no_grad" not in key}
    settings |= {"trainer.num_epochs": 1, "model.encoder.transformer.layers": 1}
    encoder = write_encoder(kind, tmp_path / "encoder")
    data = {"FSRL_TRAIN": f"{FRAMENET}#dev", "FSRL_ENCODER": encoder}
    archive = train("frame_parser_fn17", tmp_path / "run", settings, **data)
    assert allennlp("predict", archive, INPUT).error is None
    before, after = load_file(encoder / "model.safetensors"), torch.load(tmp_path / "run/best.th")
    trained = [
        name
        for name, weights in before.items()
        if not torch.equal(weights, after.get(f"encoder.transformer.model.{name}", weights))
    ]
    # All of ALBERT's layers are one, which has to train.
    assert [name for name in trained if not re.search("albert_layer|final_norm", name)] == []


def test_an_earlier_run_outlives_a_failed_one_that_cannot_be_removed(
    tmp_path, monkeypatch, crf_archive
):
    def remove_all_but_the_run(path, remove=shutil.rmtree, **options):
        if path != run:
            remove(path, **options)

    run = shutil.copytree(crf_archive.parent, tmp_path / "run")
    monkeypatch.setattr(shutil, "rmtree", remove_all_but_the_run)
    assert allennlp("train", DEMO, "-s", run, "--force", FSRL_TRAIN="nowhere#train").error
    (kept,) = tmp_path.glob("run.replaced.*/run/model.tar.gz")
    assert kept.read_bytes() == crf_archive.read_bytes()
