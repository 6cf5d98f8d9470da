"""Runs `allennlp` as a user would, but in this process, which saves its start-up."""

import io
import json
import logging
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from allennlp.commands import main

import fsrl_plugins  # noqa: F401

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "fixtures"
FRAMENET = str(FIXTURES / "framenet")
TINY_BERT = str(FIXTURES / "tiny_bert")
SMALL_PARSER = {
    "model.encoder.hidden_dim": 24,
    "model.scorer.hidden_dim": 24,
    "model.scorer.state_dim": 24,
    "data_loader.batch_sampler.batch_size": 16,
}


class Result(NamedTuple):
    stdout: str
    # The message of a failing exit, or None.
    error: str | None

    @property
    def json(self):
        assert self.error is None
        return json.loads(self.stdout)

    @property
    def lines(self):
        return [json.loads(line) for line in self.stdout.split("\n") if line]


def allennlp(*arguments, stdin=b"", **variables):
    output, error = io.StringIO(), None
    root = logging.getLogger()
    handlers = root.handlers[:]
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(output):
        patch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        patch.setattr(sys, "excepthook", sys.excepthook)
        for name, value in variables.items():
            patch.setenv(name, str(value))
        try:
            main("allennlp")
        except SystemExit as stop:
            error = str(stop.code)
        finally:
            root.handlers[:] = handlers
    return Result(output.getvalue(), error)


def train(config, folder, overrides=None, **variables):
    with chdir(ROOT):
        path = f"training_configs/{config}.jsonnet"
        result = allennlp(
            "train", path, "-s", folder, "-o", json.dumps(overrides or {}), **variables
        )
    assert result == ("", None)
    return folder / "model.tar.gz"


def write_lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def roles_of(frame):
    return [(argument["role"], argument["text"]) for argument in frame["arguments"]]
