import json

import pytest
from allennlp.common import Params

from tests.support import ROOT


@pytest.mark.parametrize(
    "path", sorted((ROOT / "training_configs").rglob("*.jsonnet")), ids=lambda path: path.stem
)
def test_every_config_needs_no_variable_and_honours_each(monkeypatch, path):
    plain = Params.from_file(path).as_dict(quiet=True)
    assert (plain["datasets_for_vocab_creation"], "test_data_path" in plain) == (["train"], False)
    for name in ("TRAIN", "DEV", "TEST", "ENCODER"):
        monkeypatch.setenv(f"FSRL_{name}", f"my {name}")
    config = Params.from_file(path).as_dict(quiet=True)
    paths = [config[f"{name}_data_path"] for name in ("train", "validation", "test")]
    if isinstance(paths[0], dict):
        paths[0] = paths[0]["mixed_in"]
    assert paths == ["my TRAIN", "my DEV", "my TEST"]
    assert "my ENCODER" in json.dumps(config["dataset_reader"])
