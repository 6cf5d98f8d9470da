"""What people bring from AllenNLP 2.10: archives, configs, checkpoints and corpora."""

import io
import math
import os
import shutil

import numpy
import pytest
import torch
import transformers
from allennlp.common import Params, cached_transformers
from allennlp.common.file_utils import TensorCache
from allennlp.data import DatasetReader, Token, Vocabulary
from allennlp.data.data_loaders.data_collator import LanguageModelingDataCollator
from allennlp.data.token_indexers import TokenIndexer
from allennlp.models import Model, archive_model, load_archive
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from allennlp.training import Checkpointer, Trainer
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from tests.support import TINY_BERT, write_lines

POSITIONS = torch.arange(64)[None]


def test_an_srl_bert_archive_with_position_ids_loads(tmp_path):
    vocab = Vocabulary(tokens_to_add={"labels": ["O", "B-V"]})
    vocab.save_to_files(tmp_path / "vocabulary")
    config = {
        "dataset_reader": {"type": "srl", "bert_model_name": TINY_BERT},
        "model": {"type": "srl_bert", "bert_model": TINY_BERT},
    }
    write_lines(tmp_path / "config.json", config)
    weights = Model.by_name("srl_bert")(vocab, TINY_BERT).state_dict()

    def load_with(key):
        torch.save({**weights, key: POSITIONS}, tmp_path / "best.th")
        archive_model(tmp_path)
        return load_archive(tmp_path / "model.tar.gz").model

    loaded = load_with("bert_model.embeddings.position_ids")
    torch.testing.assert_close(loaded.state_dict(), weights)
    with pytest.raises(RuntimeError, match=r"Unexpected keys: \['bert_model\.other'\]"):
        load_with("bert_model.other")


def test_an_encoders_weights_file_may_have_position_ids(tmp_path):
    weights = {k: v + 1 for k, v in cached_transformers.get(TINY_BERT, False).state_dict().items()}
    torch.save({**weights, "embeddings.position_ids": POSITIONS}, tmp_path / "weights.th")
    encoder = cached_transformers.get(TINY_BERT, False, str(tmp_path / "weights.th"))
    torch.testing.assert_close(encoder.state_dict(), weights)


def test_an_encoder_stored_in_half_precision_loads_in_floats(tmp_path):
    folder = str(shutil.copytree(TINY_BERT, tmp_path / "half"))
    cached_transformers.get(TINY_BERT, True).half().save_pretrained(folder)
    assert cached_transformers.get(folder, False).dtype == torch.float32
    srl_bert = Model.by_name("srl_bert")(Vocabulary(tokens_to_add={"labels": ["O"]}), folder)
    assert srl_bert.bert_model.dtype == torch.float32


def test_reinit_modules_draws_those_weights_again():
    before = cached_transformers.get(TINY_BERT, False).state_dict()
    after = cached_transformers.get(TINY_BERT, False, reinit_modules=("pooler",)).state_dict()
    changed = {key for key in before if not torch.equal(before[key], after[key])}
    assert changed - {"pooler.dense.bias"} == {"pooler.dense.weight"}


def test_the_language_model_collator_masks_the_share_asked_for():
    collator = LanguageModelingDataCollator(TINY_BERT, mlm_probability=0.5)
    masked = collator.process_tokens({"source": {"tokens": {"token_ids": POSITIONS.repeat(20, 1)}}})
    assert 0.4 < (masked["source"]["tokens"]["labels"] >= 0).float().mean() < 0.55


@pytest.mark.parametrize("kind", ["pretrained_transformer", "pretrained_transformer_mismatched"])
def test_max_length_folds_a_long_text(kind):
    indexer = TokenIndexer.by_name(kind)(TINY_BERT, max_length=4)
    words = ["mara", "sold", "the"]
    words = words if "mismatched" in kind else ["[CLS]", *words, "[SEP]"]
    indexed = indexer.tokens_to_indices([Token(word) for word in words], Vocabulary())
    pieces = indexer._tokenizer.convert_ids_to_tokens(indexed["token_ids"])
    assert pieces == ["[CLS]", "mara", "sold", "[SEP]", "[CLS]", "the", "[SEP]"]
    mask = indexed.get("wordpiece_mask", indexed["mask"])
    vectors = PretrainedTransformerEmbedder(TINY_BERT, max_length=4)(
        torch.tensor([indexed["token_ids"]]),
        torch.tensor([mask]),
        segment_concat_mask=torch.tensor([indexed["segment_concat_mask"]]),
    )
    assert vectors.shape[1] == 5


@pytest.mark.parametrize("correct_bias", [True, False])
def test_huggingface_adamw_follows_its_equations(correct_bias):
    weight = torch.nn.Parameter(torch.tensor(2.0, dtype=torch.float64))
    settings = {"lr": 0.1, "eps": 0.01, "weight_decay": 0.3, "correct_bias": correct_bias}
    optimizer = Optimizer.from_params(
        Params({"type": "huggingface_adamw", **settings}), model_parameters=[("weight", weight)]
    )
    expected, mean, square = 2.0, 0.0, 0.0
    for step, gradient in enumerate([0.5, -2.0, 0.1, 0.0], start=1):
        weight.grad = torch.full_like(weight, gradient)
        optimizer.step()
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square + 0.001 * gradient**2
        correction = math.sqrt(1 - 0.999**step) / (1 - 0.9**step) if correct_bias else 1
        expected -= 0.1 * correction * mean / (math.sqrt(square) + 0.01)
        expected -= 0.1 * 0.3 * expected
        assert weight.item() == pytest.approx(expected, rel=1e-12)


def test_huggingface_adafactor_steps_as_transformers_does():
    ours, theirs = (torch.nn.Parameter(torch.ones(2, 3)) for _ in range(2))
    optimizers = (
        Optimizer.by_name("huggingface_adafactor")([("weight", ours)]),
        transformers.Adafactor([theirs]),
    )
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(2, 3)
        for optimizer in optimizers:
            optimizer.step()
    assert torch.equal(ours, theirs)
    assert not torch.equal(ours, torch.ones(2, 3))


class Bowl(Model):
    def __init__(self):
        super().__init__(Vocabulary())
        self.weight = torch.nn.Parameter(torch.tensor([1.0, -2.0]))
        self.steps = 0

    def forward(self):
        self.steps += self.training
        return {"loss": self.weight.square().sum()}

    def get_metrics(self, reset=False):
        return {"auc": numpy.float64(0.5)}


class Batches(list):
    """Two an epoch, until it fails."""

    def __init__(self, epochs=math.inf):
        super().__init__([{}, {}])
        self.epochs = epochs

    def __iter__(self):
        self.epochs -= 1
        if self.epochs < 0:
            raise InterruptedError
        return super().__iter__()

    def set_target_device(self, device):
        pass


SCHEDULERS = {
    "combined": {"schedulers": [[1, "constant"], [3, {"type": "cosine", "t_initial": 3}]]},
    "constant": {},
    "constant_with_warmup": {"num_warmup_steps": 3},
    "cosine": {"t_initial": 3},
    "cosine_hard_restarts_with_warmup": {"num_warmup_steps": 1, "num_training_steps": 5},
    "cosine_with_warmup": {"num_warmup_steps": 1, "num_training_steps": 5},
    "exponential": {"gamma": 0.5},
    "linear_with_warmup": {"warmup_steps": 2},
    "multi_step": {"milestones": [1, 3], "gamma": 0.5},
    "noam": {"model_size": 4, "warmup_steps": 3},
    "polynomial_decay": {"warmup_steps": 2},
    "reduce_on_plateau": {"patience": 0, "mode": "max"},
    "slanted_triangular": {"cut_frac": 0.3},
    "step": {"step_size": 1, "gamma": 0.5},
    "warm_up_then_decay": {"share": 0.3},
}
TRAINERS = {
    **{name: {"learning_rate_scheduler": {"type": name, **s}} for name, s in SCHEDULERS.items()},
    **{name: {"optimizer": name} for name in ("huggingface_adamw", "huggingface_adafactor")},
    "momentum": {
        "momentum_scheduler": {"type": "inverted_triangular", "cool_down": 2, "warm_up": 2}
    },
    "moving_average": {"moving_average": {"decay": 0.5}},
}


def train(folder, settings, batches):
    settings = {"optimizer": {"type": "sgd", "lr": 0.02, "momentum": 0.1}, **settings}
    settings |= {"num_epochs": 4, "cuda_device": -1, "run_confidence_checks": False}
    folder.mkdir(exist_ok=True)
    model = Bowl()
    Trainer.from_params(
        Params(settings).duplicate(),
        model=model,
        serialization_dir=str(folder),
        data_loader=batches,
        validation_data_loader=Batches(),
    ).train()
    return model


def test_every_scheduler_is_tried():
    assert set(SCHEDULERS) == set(LearningRateScheduler.list_available())


@pytest.mark.parametrize("name", TRAINERS)
def test_a_recovered_run_ends_as_one_left_alone(tmp_path, name):
    with pytest.raises(InterruptedError):
        train(tmp_path / "stopped", TRAINERS[name], Batches(epochs=2))
    recovered = train(tmp_path / "stopped", TRAINERS[name], Batches())
    alone = train(tmp_path / "alone", TRAINERS[name], Batches())
    assert (recovered.steps, alone.steps) == (4, 8)
    assert recovered.weight.tolist() == alone.weight.tolist()


def test_a_checkpoint_with_position_ids_recovers(tmp_path):
    with pytest.raises(InterruptedError):
        train(tmp_path, {}, Batches(epochs=2))
    path = tmp_path / "model_state_e2_b0.th"
    torch.save({"weight": torch.zeros(2), "bert.embeddings.position_ids": POSITIONS}, path)
    assert train(tmp_path, {}, Batches()).weight.tolist() == pytest.approx([0, 0], abs=0.02)


class RunsCode:
    def __reduce__(self):
        return os.getcwd, ()


def test_a_checkpoint_that_would_run_code_is_refused(tmp_path):
    torch.save({}, tmp_path / "model_state_e1_b0.th")
    torch.save({"callbacks": RunsCode()}, tmp_path / "training_state_e1_b0.th")
    with pytest.raises(Exception, match="getcwd"):
        Checkpointer(tmp_path).load_checkpoint()


def test_a_tensor_cache_gives_back_tensors_and_runs_no_code(tmp_path):
    cache = TensorCache(tmp_path / "cache", map_size=2**20)
    cache["row"] = torch.arange(6).view(2, 3)[1]
    cache.cache_cache.clear()
    assert cache["row"].tolist() == [3, 4, 5]
    torch.save(RunsCode(), stored := io.BytesIO())
    with cache.lmdb_env.begin(write=True) as transaction:
        transaction.put(b"code", stored.getvalue())
    with pytest.raises(Exception, match="getcwd"):
        cache["code"]


def test_the_treebank_reader_reads_a_file_anywhere(tmp_path):
    (tmp_path / "trees.mrg").write_text(
        "A header\n"
        "( (S (NP-SBJ (NNP Zoë))\n     (VP (VBD sold sell)) (.)) )\n\n"
        "(TOP (S (VP (VB Go))))\n",
        encoding="utf-8",
    )
    instances = DatasetReader.by_name("ptb_trees")().read(tmp_path / "trees.mrg")
    assert [str(each["metadata"]["gold_tree"]) for each in instances] == [
        "(S (NP (NNP Zoë)) (VP (VBD sold)) (. .))",
        "(S (VP (VB Go)))",
    ]
