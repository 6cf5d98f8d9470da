"""Trains and scores one run through the command line, and records it in docs/runs/."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from benchmarks.common import ROOT
from benchmarks.tables.experiments import Run

RECORDS = ROOT / "docs/runs"


def rerun(run: Run) -> None:
    folder = Path("runs", run.model_of or run.name)
    archive = folder / "model.tar.gz"
    if run.shipped:
        archive = Path(run.shipped)
        record: dict[str, Any] = {"model": run.shipped}
    elif run.model_of:
        record = {"model_of": run.model_of, "overrides": run.overrides}
    else:
        if not (archive.exists() and (folder / "metrics.json").exists()):
            _train(run, folder)
        record = {"config": _without_folders(json.loads((folder / "config.json").read_text()))}
    if run.shrunk:
        _allennlp("shrink", archive, archive := folder / "shrunk.tar.gz")
    for split, path in (run.data or {}).items():
        record[split] = _score(run, archive, split, path)
    (RECORDS / f"{run.name}.json").write_text(json.dumps(record, indent=1) + "\n")


def record_of(name: str) -> dict[str, Any]:
    return json.loads((RECORDS / f"{name}.json").read_text())


def scores_of(name: str, split: str) -> dict[str, Any]:
    """A set that was not scored afterwards has the scores that training gave its best epoch."""
    if split in (record := record_of(name)):
        return record[split]
    prefix = {"dev": "best_validation_", "test": "test_"}[split]
    metrics = record["training"].items()
    return {key.removeprefix(prefix): value for key, value in metrics if key.startswith(prefix)}


def _train(run: Run, folder: Path) -> None:
    config = ROOT / "training_configs" / f"{run.config}.jsonnet"
    options = ["-o", json.dumps(run.overrides or {}), *(["--recover"] if folder.exists() else [])]
    _allennlp("train", config, "-s", folder, *options, FSRL_TRAIN=run.train_on)


def _score(run: Run, archive: Path, split: str, path: str) -> dict[str, Any]:
    overrides = "-o", json.dumps(run.overrides if run.model_of else {})
    if not run.baseline:
        return json.loads(_allennlp("evaluate", archive, path, *overrides))
    own, other = (Path("runs", f"{name}.{split}.jsonl") for name in (run.name, run.baseline))
    _allennlp("predict", archive, path, "--output-file", own, *overrides)
    details = json.loads(_allennlp("score", path, own, "--breakdown"))
    scores = {key: value for key, value in details.items() if not isinstance(value, dict)}
    scores["f1_by_distance"] = {key: row["f1"] for key, row in details["by_distance"].items()}
    if own != other:
        scores["p_value"] = json.loads(_allennlp("compare", path, own, other))["p_value"]
    return scores


def _without_folders(config: dict[str, Any]) -> dict[str, Any]:
    for key in filter(config.get, ("train_data_path", "validation_data_path")):
        config[key] = "#".join(Path(part).name for part in config[key].split("#"))
    return config


def _allennlp(*arguments: object, **variables: str) -> str:
    command = [sys.executable, "-m", "allennlp", *map(str, arguments)]
    return subprocess.check_output(command, text=True, env=os.environ | variables)
