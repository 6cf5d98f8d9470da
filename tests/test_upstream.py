"""The AllenNLP that we carry, and each bug that a patch mends."""

import importlib
import io
import json
import os
import pkgutil
import signal
import time

import pytest
import torch
from allennlp.common import Params, Tqdm
from allennlp.common.util import import_module_and_submodules
from allennlp.data import DatasetReader, Token, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.models import Model
from allennlp.training import Checkpointer, GradientDescentTrainer
from allennlp.training.learning_rate_schedulers import LearningRateScheduler

from tests.support import TINY_BERT, allennlp, write_lines


@pytest.mark.parametrize(("package", "least"), [("allennlp", 300), ("allennlp_models", 20)])
def test_every_module_imports(package, least):
    found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    names = [each.name for each in found if not each.name.endswith("__main__")]
    assert len([importlib.import_module(name) for name in names]) > least


def test_including_our_package_needs_no_optional_library(monkeypatch):
    imported, import_module = [], importlib.import_module
    monkeypatch.setattr(
        importlib, "import_module", lambda n: imported.append(n) or import_module(n)
    )
    import_module_and_submodules("fsrl_plugins")
    assert imported == ["fsrl_plugins"]


def test_srl_bert_runs():
    vocab = Vocabulary(tokens_to_add={"labels": ["O"]})
    reader = DatasetReader.by_name("srl")(bert_model_name=TINY_BERT)
    instance = reader.text_to_instance([Token("mara"), Token("sold")], [0, 1])
    assert instance["tokens"].tokens[2].text == "sold"
    output = Model.by_name("srl_bert")(vocab, TINY_BERT).eval().forward_on_instance(instance)
    assert output["tags"] == ["O", "O"]


def test_the_transformer_tokenizer_works():
    tokens = PretrainedTransformerTokenizer(TINY_BERT).tokenize("Mara sold")
    assert [token.text for token in tokens] == ["[CLS]", "mara", "sold", "[SEP]"]


def test_reduce_on_plateau_works():
    optimizer = torch.optim.SGD([torch.ones(1)], lr=1.0)
    scheduler = LearningRateScheduler.by_name("reduce_on_plateau")(optimizer, patience=0)
    for loss in (1.0, 2.0):
        scheduler.step(loss)
    assert optimizer.param_groups[0]["lr"] == pytest.approx(0.1)


@Model.register("test_excused")
class Excused(Model):
    def __init__(self, vocab: Vocabulary):
        super().__init__(vocab)
        self.embedder = type("Embedder", (torch.nn.Linear,), {"authorized_missing_keys": ["bias"]})(
            1, 1
        )
        self.head = torch.nn.Linear(1, 1)


def test_one_modules_excuse_does_not_cover_anothers_missing_weights(tmp_path):
    def load_without(key):
        weights = Excused(Vocabulary()).state_dict()
        del weights[key]
        torch.save(weights, tmp_path / "best.th")
        return Model.load(Params({"model": {"type": "test_excused"}}), tmp_path)

    Vocabulary().save_to_files(tmp_path / "vocabulary")
    assert isinstance(load_without("embedder.bias"), Excused)
    with pytest.raises(RuntimeError, match=r"head\.bias"):
        load_without("head.bias")


def test_removing_one_checkpoint_leaves_the_others(tmp_path):
    for batch in (5, 50):
        (tmp_path / f"model_state_e0_b{batch}.th").touch()
    Checkpointer(tmp_path)._remove_checkpoint(0, 5)
    assert [path.name for path in tmp_path.iterdir()] == ["model_state_e0_b50.th"]


class Loader(list):
    def set_target_device(self, device):
        pass


@Model.register("test_lookups")
class Lookups(Model):
    """Its gradient is [6, 8], as two sparse halves."""

    def __init__(self):
        super().__init__(Vocabulary())
        self.table = torch.nn.Embedding.from_pretrained(torch.zeros(1, 2), False, sparse=True)

    def forward(self):
        return {"loss": (self.table(torch.tensor([0, 0])) * torch.tensor([3, 4])).sum()}


@pytest.mark.parametrize(
    ("options", "scaled", "step"),
    [
        ({"grad_norm": 5.0}, False, [3, 4]),
        ({"grad_clipping": 7}, False, [6, 7]),
        ({}, True, [6, 8]),
    ],
)
def test_accumulated_sparse_gradients_are_clipped_and_scaled(tmp_path, options, scaled, step):
    model = Lookups()
    optimizer = torch.optim.SGD(model.parameters(), lr=1)
    trainer = GradientDescentTrainer(
        model,
        optimizer,
        Loader([{}, {}]),
        cuda_device=-1,
        num_epochs=1,
        num_gradient_accumulation_steps=2,
        serialization_dir=tmp_path,
        **options,
    )
    if scaled:
        trainer._scaler = torch.amp.GradScaler("cpu")  # `use_amp` itself needs a GPU.
    trainer.train()
    assert (-model.table.weight[0]).tolist() == pytest.approx(step)


def test_a_recovered_epoch_has_the_mean_loss_of_the_batches_it_trained(tmp_path):
    def train(batches):
        model = Lookups()
        return GradientDescentTrainer(
            model,
            torch.optim.SGD(model.parameters(), lr=1),
            Loader(batches),
            cuda_device=-1,
            num_epochs=1,
            serialization_dir=tmp_path,
            checkpointer=Checkpointer(tmp_path, save_every_num_batches=2),
        ).train()

    with pytest.raises(TypeError, match="crash"):
        train([{}, {}, {"crash": True}, {}])
    # The four losses are 0, -100, -200 and -300.
    assert train([{}] * 4)["training_loss"] == pytest.approx(-250)


class Doomed(DatasetReader):
    def _read(self, file_path):
        os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("in_memory", [None, 4])
def test_a_killed_loader_worker_is_an_error(in_memory):
    with pytest.raises(ChildProcessError, match="was killed"):
        loader = MultiProcessDataLoader(
            Doomed(), "", batch_size=1, num_workers=1, max_instances_in_memory=in_memory
        )
        loader.index_with(Vocabulary())
        list(loader)


def test_allennlps_own_models_still_train_evaluate_and_predict(tmp_path):
    (tmp_path / "tags.tsv").write_text("a###X b###Y\n")
    config = {
        "dataset_reader": {"type": "sequence_tagging"},
        "train_data_path": str(tmp_path / "tags.tsv"),
        "model": {
            "type": "simple_tagger",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "encoder": {"type": "pass_through", "input_dim": 4},
        },
        "data_loader": {"batch_size": 1},
        "trainer": {"optimizer": {"type": "adam", "lr": 0.3}, "num_epochs": 8},
    }
    allennlp("train", write_lines(tmp_path / "tagger.json", config), "-s", tmp_path / "run")
    data = (tmp_path / "run/model.tar.gz", tmp_path / "tags.tsv")
    assert allennlp("evaluate", *data).json["accuracy"] == 1
    output = allennlp(
        "predict", *data, "--use-dataset-reader", "--predictor", "allennlp.predictors.Predictor"
    ).stdout
    assert json.loads(output.partition("prediction:")[2])["tags"] == ["X", "Y"]


def test_a_progress_bar_shows_each_slow_step_after_many_quick_ones():
    shown = io.StringIO()
    for step in Tqdm.tqdm(range(100_003), file=shown, mininterval=0.001, bar_format="{n};"):
        if step >= 100_000:
            time.sleep(0.002)
    assert "100001;" in shown.getvalue()
    assert "100002;" in shown.getvalue()
