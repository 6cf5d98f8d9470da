"""The configs that made the teachers and the shipped model."""

import json
import re

import pytest
from allennlp.common import Params

from fsrl_plugins import load
from tests.support import FRAMENET, PROPBANK, ROOT, TINY_BERT, allennlp, train

RECORDS = {
    "distillation/frames_teacher_pretrain": "frames_teacher_pretrain",
    "distillation/frames_teacher": "frames_teacher",
    "distillation/propbank_teacher": "propbank_teacher",
    "shipped/frames_student": "frames_student",
    "shipped/1_propbank": "shipped_1_propbank",
    "shipped/2_frames": "shipped_2_frames",
    "shipped/3_propbank_names": "shipped_3_propbank_names",
}
WEIGHTS = [
    "encoder.transformer.model.embeddings.word_embeddings.weight",
    *(f"encoder.transformer.model.encoder.layer.{n}.output.dense.weight" for n in range(24)),
    *(f"{part}.weight" for part in ("heads.frames.finder", "heads.propbank.finder", "grammar")),
]


def what_training_depends_on(config):
    trainer, reader, loader = config["trainer"], config["dataset_reader"], config["data_loader"]
    same = ("num_epochs", "optimizer", "learning_rate_scheduler", "grad_norm")
    return {key: trainer[key] for key in same} | {
        "frozen": [any(re.search(each, name) for each in trainer["no_grad"]) for name in WEIGHTS],
        "scaled": "scale_to_data" in str(trainer["callbacks"]),
        "batches": (loader["batch_sampler"], loader.get("batches_per_epoch")),
        "variation": (reader.get("recased", 0), reader.get("renamed", 0)),
    }


@pytest.mark.parametrize("name", RECORDS)
def test_a_config_has_the_settings_of_its_record(name):
    config = Params.from_file(ROOT / f"training_configs/{name}.jsonnet").as_dict(quiet=True)
    recorded = json.loads((ROOT / f"docs/runs/{RECORDS[name]}.json").read_text())["config"]
    assert what_training_depends_on(config) == what_training_depends_on(recorded)
    if isinstance(recorded["train_data_path"], dict):
        assert config["train_data_path"] == recorded["train_data_path"]
    if "teacher" in name:
        assert config["dataset_reader"]["model_name"] == recorded["dataset_reader"]["model_name"]


def test_the_teachers_and_every_step_of_the_shipped_model_run_on_the_fixtures(tmp_path):
    frames = {"FSRL_TRAIN": f"{FRAMENET}#train"}
    propbank = {f"FSRL_{n.upper()}": PROPBANK / f"{n}.gold_conll" for n in ("train", "dev")}
    propbank["FSRL_ROLE_SETS"] = PROPBANK / "frames"

    def step(name, data, settings=None, **variables):
        short = {"trainer.num_epochs": 1, "data_loader.batches_per_epoch": 1}
        short |= {"dataset_reader.max_instances": 8, "validation_dataset_reader.max_instances": 2}
        variables |= data | {"FSRL_ENCODER": TINY_BERT}
        return train(name, tmp_path / name, short | (settings or {}), **variables)

    def labels(teacher, text):
        folder = teacher.with_name("labels")
        assert allennlp("label", teacher, text, "--output-dir", folder).json["labelled"]
        return {"FSRL_TEACHER_LABELS": folder}

    narrow = {"model.frames.hidden_dim": 32, "model.frames.crf.hidden_dim": 32}
    first = step("distillation/frames_teacher_pretrain", frames, narrow)
    teacher = step("distillation/frames_teacher", frames, {"model.archive_file": str(first)})
    frames |= labels(teacher, f"{FRAMENET}#exemplars")
    (tmp_path / "text").write_text("Ivo ate ten soups.")
    teacher = step("distillation/propbank_teacher", propbank, {"model.propbank.hidden_dim": 32})
    propbank |= labels(teacher, tmp_path / "text")

    model = step("shipped/frames_student", frames, FSRL_PARENT=first)
    settings = {"model.encoder.own_layers": 1, "model.propbank.hidden_dim": 32}
    settings |= {"model.propbank.role_set_dim": 32}
    model = step("shipped/1_propbank", propbank, settings, FSRL_PARENT=model)
    model = step("shipped/2_frames", frames, FSRL_PARENT=model)
    model = step("shipped/3_propbank_names", propbank, FSRL_PARENT=model)
    assert load(model)._model.tasks == ["frames", "propbank"]
