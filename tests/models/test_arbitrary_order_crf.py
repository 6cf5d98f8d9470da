import json

import pytest
from allennlp.common.testing import ModelTestCase

from fsrl_plugins import load
from fsrl_plugins.lexicon import FrameEntry
from tests.encoders import ENCODERS, write_encoder
from tests.support import FRAMENET, TINY_BERT, allennlp, train, write_lines

QUICK = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 32}


class TestSaveAndLoad(ModelTestCase):
    def test_it_trains_saves_and_loads_with_a_gradient_for_every_weight(self):
        self.ensure_model_can_train_save_and_load(
            "training_configs/demo.jsonnet",
            overrides=json.dumps(
                {
                    **QUICK,
                    "model.encoder.transformer.precision": "fp32",
                    "data_loader.batch_sampler.shuffle": False,
                }
            ),
            # Softmax is blind to a bias on the keys.
            gradients_to_ignore={
                f"encoder.transformer.model.encoder.layer.{i}.attention.self.key.bias"
                for i in (0, 1)
            },
        )


def test_the_demo_learns(crf_archive):
    scores = allennlp("evaluate", crf_archive, f"{FRAMENET}#test").json
    assert scores["f1"] > 0.85
    assert scores["weighted_f1"] > 0.85


def test_batching_changes_no_result(crf_archive):
    def arguments(batch_size):
        fp32 = {"model.encoder.transformer.precision": "fp32"}
        records = load(crf_archive, overrides=fp32, batch_size=batch_size).predict_corpus(
            f"{FRAMENET}#dev"
        )
        return [each for record in records for each in record["frames"][0]["arguments"]]

    assert arguments(1) == [pytest.approx(each, abs=2e-4) for each in arguments(32)]


@pytest.mark.parametrize(
    "variant", ["first_order", "no_mlps", "no_clipping", "no_zero_null", "pointers"]
)
def test_each_ablation_trains(tmp_path, variant):
    faster = {"trainer.num_epochs": 2, "trainer.optimizer.lr": 3e-3, "model.crf.hidden_dim": 32}
    train(
        f"crf/crf_fn17_{variant}",
        tmp_path,
        faster,
        FSRL_TRAIN=f"{FRAMENET}#train",
        FSRL_ENCODER=TINY_BERT,
    )
    first, second = (json.loads((tmp_path / f"metrics_epoch_{i}.json").read_text()) for i in (0, 1))
    assert second["training_loss"] < 0.9 * first["training_loss"]


@pytest.mark.parametrize("kind", ENCODERS)
def test_other_encoders_train_and_load(tmp_path, kind):
    encoder = write_encoder(kind, tmp_path / "encoder")
    archive = train("demo", tmp_path / "run", QUICK, FSRL_ENCODER=encoder)
    trained = json.loads((tmp_path / "run/metrics.json").read_text())["best_validation_loss"]
    assert allennlp("evaluate", archive, f"{FRAMENET}#dev").json["loss"] == pytest.approx(trained)


def test_it_trains_on_its_own_output_and_on_unlabelled_roles(tmp_path, crf_archive):
    records = allennlp("predict", crf_archive, f"{FRAMENET}#dev").lines
    for record in records[:20]:
        del record["frames"][0]["arguments"]
    path = write_lines(tmp_path / "corrected.jsonl", *records)
    archive = train("demo", tmp_path / "run", QUICK, FSRL_TRAIN=path)
    only_unlabelled = write_lines(tmp_path / "unlabelled.jsonl", *records[:20])
    assert allennlp("evaluate", archive, only_unlabelled).json["loss"] == 0
    assert allennlp("evaluate", crf_archive, path).json["recall"] == 1


def test_a_frame_with_no_roles_gets_none(crf_archive, monkeypatch):
    predictor = load(crf_archive)
    monkeypatch.setitem(predictor.reader.lexicon, "Bare", FrameEntry("Bare", {}))
    bare, giving = ({"text": "gave", "frame": name} for name in ("Bare", "Giving"))
    for targets in ([bare], [bare, giving]):
        frames = predictor.predict_json({"sentence": "Ivo gave a lamp", "targets": targets})[
            "frames"
        ]
        assert frames[0]["arguments"] == []
