"""`frames-en`, the model in the package."""

import json
import tarfile

import pytest

from fsrl_plugins import load
from fsrl_plugins.archive import locate
from tests.support import allennlp, roles_of, train, write_lines

PINNED = {
    "Mara sold the boat to Ivo.": (
        ("Commerce_sell", "sold"),
        [("Seller", "Mara"), ("Goods", "the boat"), ("Buyer", "to Ivo")],
    ),
    "She gave it up last year.": (
        ("Surrendering_possession", "gave it up"),
        [("Surrenderer", "She"), ("Theme", "it"), ("Time", "last year")],
    ),
    "I didn’t buy the phone because the battery died.": (
        ("Causation", "because"),
        [("Effect", "I didn’t buy the phone"), ("Cause", "the battery died")],
    ),
}


@pytest.mark.parametrize(
    "overrides", [{}, {"model.int8": False, "model.encoder.transformer.precision": "fp32"}]
)
def test_its_output(overrides):
    for parse in load("frames-en", overrides=overrides).stream(list(PINNED)):
        found = [((f["frame"], f["target"]["text"]), roles_of(f)) for f in parse["frames"]]
        assert PINNED[parse["text"]] in found


def test_it_is_small_and_holds_no_definition():
    assert locate("frames-en").stat().st_size < 40e6
    with tarfile.open(locate("frames-en")) as tar:
        lexicon = json.load(tar.extractfile("assets/lexicon.json"))
    assert len(lexicon) == 1221
    assert not any(entry["definition"] or entry["role_definitions"] for entry in lexicon)


def test_it_learns_a_correction(tmp_path):
    roles = [("Seller", "Mara"), ("Goods", "the boat"), ("Money", "for two hundred pounds")]
    arguments = [{"role": role, "text": text} for role, text in roles]
    frame = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": arguments}
    record = {"sentence": "Mara sold the boat for two hundred pounds.", "frames": [frame]}
    data = write_lines(tmp_path / "mine.jsonl", record)
    settings = {"trainer.num_epochs": 1, "data_loader.batches_per_epoch": 8}
    archive = train("frame_parser/finetune", tmp_path / "run", settings, FSRL_TRAIN=data)
    before, after = (
        allennlp("predict", each, data).lines[0]["frames"][0] for each in ("frames-en", archive)
    )
    assert roles_of(before) != roles_of(after) == roles
