"""What each released format stored still opens, and gives what it gave."""

import json
import shutil
import subprocess
import tarfile

import pytest
import torch

from fsrl_plugins import format_1, load
from fsrl_plugins.assets import Assets
from fsrl_plugins.modules.one_pass import embedders
from tests.support import FIXTURES, FRAMENET, ROOT, allennlp, roles_of, train

ARCHIVES = FIXTURES / "archives"
OLD_PARSER = ARCHIVES / "frame_parser-format-1.tar.gz"


def check_output(archive, stored):
    def flat(lines):
        frames = (frame for line in lines for frame in line["frames"])
        keys = ("role", "start", "end", "score")
        return [
            {"frame": frame["frame"], **{key: each[key] for key in keys}}
            for frame in frames
            for each in frame["arguments"]
        ]

    data = "conll/up1-english-dev.conllu" if "transition" in stored.name else "input.jsonl"
    expected = map(json.loads, stored.read_text().splitlines())
    found = allennlp("predict", archive, FIXTURES / data, "--given", given(stored)).lines
    assert flat(found) == [pytest.approx(each, abs=0.02) for each in flat(expected)] != []


def given(stored):
    return "nothing" if "one_pass" in stored.name else "frames"


@pytest.mark.parametrize("stored", sorted(ARCHIVES.glob("*.jsonl")), ids=lambda path: path.stem)
def test_each_archive_still_gives_its_output(stored):
    check_output(stored.with_suffix(".tar.gz"), stored)


def test_a_copy_or_a_child_of_a_format_1_parser_has_format_2_and_the_same_labels(tmp_path):
    assert allennlp("shrink", OLD_PARSER, tmp_path / "small.tar.gz").error is None
    settings = {"model.archive_file": str(OLD_PARSER), "trainer.num_epochs": 1}
    settings |= {"trainer.optimizer.lr": 0, "trainer.optimizer.parameter_groups": None}
    child = train("frame_parser/finetune", tmp_path / "run", settings, FSRL_TRAIN=f"{FRAMENET}#dev")
    for archive in (tmp_path / "small.tar.gz", child):
        with tarfile.open(archive) as tar:
            assert json.load(tar.extractfile("assets/format.json")) == {"version": 2}
            assert json.load(tar.extractfile("config.json"))["model"]["type"] == "one_pass_parser"
        check_output(archive, ARCHIVES / "frame_parser-format-1.jsonl")


@pytest.mark.parametrize("name", ["frame_parser-format-1", "one_pass-format-2"])
def test_the_order_in_which_the_code_lists_features_is_no_matter(monkeypatch, name):
    def reordered(lexicon, features=embedders.FrameEmbedder.features):
        return {table: [own[::-1] for own in rows] for table, rows in features(lexicon).items()}

    monkeypatch.setattr(embedders.FrameEmbedder, "features", staticmethod(reordered))
    check_output(ARCHIVES / f"{name}.tar.gz", ARCHIVES / f"{name}.jsonl")


def test_a_format_1_checkpoints_optimiser_finds_the_weights_in_its_order(tmp_path):
    shutil.unpack_archive(OLD_PARSER, tmp_path, filter="data")
    stored = torch.load(tmp_path / "weights.th")
    format_1.upgrade_weights(stored)
    names = [name for name, _ in load(OLD_PARSER)._model.named_parameters()]
    assert (Assets(str(tmp_path)).version, names) == (1, list(stored))


def test_the_frames_en_of_format_1_keeps_its_labels(tmp_path):
    released = "1388f0b:fsrl_plugins/pretrained/frames-en.tar.gz"
    shown = subprocess.run(["git", "show", released], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip("this copy has no history")
    (tmp_path / "old.tar.gz").write_bytes(shown.stdout)
    exact = {"model.int8": False, "model.encoder.transformer.precision": "fp32"}
    parse = load(tmp_path / "old.tar.gz", overrides=exact).parse(
        "She gave the book to John. Ivo gave it up last year."
    )
    assert [(frame["frame"], roles_of(frame)) for frame in parse["frames"]] == RELEASED


RELEASED = [
    ("Giving", [("Donor", "She"), ("Theme", "the book"), ("Recipient", "to John.")]),
    ("Text", [("Text", "book")]),
    ("Surrendering_possession", [("Surrenderer", "Ivo"), ("Theme", "it"), ("Time", "last year")]),
    ("Relative_time", [("Focal_occasion", "year")]),
    ("Calendric_unit", [("Relative_time", "last"), ("Unit", "year")]),
]
