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
PROPBANK = FIXTURES / "propbank"
TINY_BERT = str(FIXTURES / "tiny_bert")
SMALL_PARSER = {
    "model.encoder.hidden_dim": 24,
    "model.scorer.hidden_dim": 24,
    "model.scorer.state_dim": 24,
    "data_loader.batch_sampler.batch_size": 16,
}
SMALL_FRAME_PARSER = {
    "model.frames.hidden_dim": 32,
    "model.frames.crf.hidden_dim": 32,
    "model.frames.crf.rank": 8,
    "data_loader.batch_sampler.batch_size": 16,
    "trainer.no_grad": [],
    "trainer.optimizer.lr": 5e-3,
    "trainer.optimizer.parameter_groups": None,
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


def train_frame_parser(folder, epochs, **variables):
    data = {"FSRL_TRAIN": f"{FRAMENET}#train", "FSRL_LEXICON": FRAMENET, "FSRL_ENCODER": TINY_BERT}
    settings = {**SMALL_FRAME_PARSER, "trainer.num_epochs": epochs}
    return train("frame_parser_fn17", folder, settings, **data | variables)


def train_propbank(folder, epochs, overrides=None, config="propbank_ewt", **variables):
    data = {f"FSRL_{name.upper()}": PROPBANK / f"{name}.gold_conll" for name in ("train", "dev")}
    data |= {"FSRL_ROLE_SETS": PROPBANK / "frames", "FSRL_ENCODER": TINY_BERT}
    settings = {key: value for key, value in SMALL_FRAME_PARSER.items() if "frames" not in key}
    settings |= {"model.propbank.hidden_dim": 32, "model.propbank.role_set_dim": 8}
    settings |= {"model.grammar.hidden_dim": 16, "trainer.num_epochs": epochs}
    return train(config, folder, settings | (overrides or {}), **data | variables)


def one_error_of_each_kind(folder):
    """A gold file and a system's, for one sentence."""

    def write(name, **roles):
        arguments = [{"role": role, "text": text} for role, text in roles.items()]
        frame = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": arguments}
        sentence = "Today Mara sold the old boat to Ivo for ten coins in Leith"
        return write_lines(folder / name, {"sentence": sentence, "frames": [frame]})

    return (
        write("gold.jsonl", Seller="Mara", Goods="the old boat", Buyer="to Ivo", Time="Today"),
        write("system.jsonl", Seller="Mara", Goods="old boat", Money="to Ivo", Place="in Leith"),
    )
