import json
import shutil
import subprocess
import sys

import pytest
import torch

from tests.support import FIXTURES, FRAMENET, ROOT, TINY_BERT, allennlp, train

QUICK = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 16}
DATA = {"FSRL_TRAIN": f"{FRAMENET}#train", "FSRL_ENCODER": TINY_BERT}


@pytest.mark.parametrize("name", ["crf_fn15", "crf_fn17"])
def test_the_run_folder_is_named_after_the_config(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    config = ROOT / f"training_configs/{name}.jsonnet"
    result = allennlp(
        "train", config, "-o", json.dumps(QUICK), FSRL_TEST=f"{FRAMENET}#test", **DATA
    )
    assert result == ("", None)
    assert (tmp_path / f"runs/{name}/model.tar.gz").exists()
    metrics = json.loads((tmp_path / f"runs/{name}/metrics.json").read_text())
    assert {"best_validation_weighted_f1", "test_f1"} <= metrics.keys()
    assert [path.name for path in (tmp_path / f"runs/{name}/vocabulary").glob("[!.]*")] == [
        "non_padded_namespaces.txt"
    ]


def test_after_an_input_error_the_corrected_command_just_runs(tmp_path):
    (tmp_path / "empty.jsonl").write_text("\n")
    for path, message in (
        ("nowhere#train", "no such FrameNet release"),
        (tmp_path / "empty.jsonl", "has no annotated sentence"),
    ):
        error = allennlp(
            "train", "training_configs/demo.jsonnet", "-s", tmp_path / "run", FSRL_TRAIN=path
        ).error
        assert message in error
        assert "\n" not in error
    assert train("demo", tmp_path / "run", QUICK).exists()


def test_force_deletes_only_a_run_folder(tmp_path):
    command = ["train", "training_configs/demo.jsonnet", "-o", json.dumps(QUICK), "--force", "-s"]
    train("demo", tmp_path / "run", QUICK)
    assert "only a run folder" in allennlp(*command, tmp_path).error
    assert (tmp_path / "run/model.tar.gz").exists()
    assert allennlp(*command, tmp_path / "run").error is None


def test_exemplars_then_fine_tuning_gives_an_archive_that_needs_no_parent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configs, encoder = ROOT / "training_configs/crf", shutil.copytree(TINY_BERT, tmp_path / "bert")
    quick, frozen = json.dumps(QUICK), json.dumps({**QUICK, "trainer.optimizer.lr": 0})
    first = allennlp(
        "train",
        configs / "crf_fn17_pretrain.jsonnet",
        "-o",
        quick,
        FSRL_LEXICON=FRAMENET,
        FSRL_ENCODER=encoder,
    )
    shutil.rmtree(encoder)
    second = allennlp(
        "train", configs / "crf_fn17_finetune.jsonnet", "-o", frozen, FSRL_LEXICON=FRAMENET
    )
    assert first == second == ("", None)

    parent, child = (tmp_path / f"runs/crf_fn17_{name}" for name in ("pretrain", "finetune"))
    assert json.loads((parent / "config.json").read_text())["train_data_path"].endswith(
        "#exemplars"
    )
    torch.testing.assert_close(torch.load(child / "best.th"), torch.load(parent / "best.th"))
    expected = allennlp("predict", parent / "model.tar.gz", FIXTURES / "input.jsonl")
    archive = shutil.move(child / "model.tar.gz", tmp_path)
    shutil.rmtree(tmp_path / "runs")
    assert allennlp("predict", archive, FIXTURES / "input.jsonl") == expected


def test_fine_tuning_never_deletes_its_parent(tmp_path, crf_archive):
    run = shutil.copytree(crf_archive.parent, tmp_path / "run")
    for parent in (run, run / "model.tar.gz"):
        model = json.dumps({"model": {"type": "from_archive", "archive_file": str(parent)}})
        result = allennlp("train", "training_configs/demo.jsonnet", "-s", run, "-f", "-o", model)
        assert "holds the archive to start from" in result.error
    assert (run / "model.tar.gz").exists()


def test_spawned_processes_report_the_scores_of_one_in_a_line_an_epoch(tmp_path):
    overrides = {"trainer.num_epochs": 2, "distributed": {"cuda_devices": [-1, -1]}}
    command = [
        "train",
        "training_configs/demo.jsonnet",
        "-s",
        tmp_path,
        "-o",
        json.dumps(overrides),
    ]
    done = subprocess.run(
        [sys.executable, "-m", "allennlp", *command], capture_output=True, timeout=200
    )
    assert (done.returncode, done.stdout) == (0, b""), done.stderr.decode()
    assert done.stderr.count(b"dev f1") == 2
    assert b"allennlp.common.params" not in done.stderr
    assert list(tmp_path.glob("log/validation/events.*"))
    reported = json.loads((tmp_path / "metrics.json").read_text())
    alone = allennlp("evaluate", tmp_path / "model.tar.gz", f"{FRAMENET}#dev").json
    assert {name: reported[f"best_validation_{name}"] for name in alone} == pytest.approx(
        alone, rel=1e-3
    )
