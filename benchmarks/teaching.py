"""Teaches `frames-en` the fixtures' new frame: `python -m benchmarks.teaching`."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import fsrl_plugins
from benchmarks.common import ROOT, report, report_hardware, run_python
from fsrl_plugins.annotations import Frame
from fsrl_plugins.formats.jsonl import read_sentences

NEW_FRAME = ROOT / "fixtures/new_frame"


def labels(frame: Frame) -> tuple:
    return frame.target, frame.name, {(each.role, each.span) for each in frame.arguments}


def right_sentences(model: str | Path) -> int:
    """Those where the new frame has just the target, the roles and the spans of the fixture."""
    gold = list(read_sentences(str(NEW_FRAME / "test.jsonl")))
    found = fsrl_plugins.load(model, given="nothing").label(gold)
    return sum(
        all(labels(frame) in map(labels, parsed.frames) for frame in sentence.frames)
        for sentence, parsed in zip(gold, found, strict=True)
    )


def end_to_end_f1(model: str | Path, data: str) -> float:
    command = [sys.executable, "-m", "allennlp", "evaluate", model, data]
    return 100 * json.loads(subprocess.check_output(command))["end_to_end_f1"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--dev", default="framenet_v17#dev")
    dev = arguments.parse_args().dev
    report_hardware()
    with tempfile.TemporaryDirectory() as folder:
        config, run = ROOT / "training_configs/frame_parser/finetune.jsonnet", Path(folder, "run")
        data = {"FSRL_LEXICON": NEW_FRAME / "lexicon.json", "FSRL_TRAIN": NEW_FRAME / "train.jsonl"}
        report("Training", run_python("-m", "allennlp", "train", config, "-s", run, **data)[0], "s")
        report("New sentences that are right, of 10", right_sentences(run))
        report("End-to-end F1 on dev, before", end_to_end_f1("frames-en", dev))
        report("  and after", end_to_end_f1(run / "model.tar.gz", dev))


if __name__ == "__main__":
    main()
