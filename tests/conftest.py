import gc
import os
import random
import threading
from functools import cache
from pathlib import Path

import pytest
import torch
from allennlp.commands import train as allennlp_train
from hypothesis import settings
from tqdm import tqdm

from tests.support import FIXTURES, ROOT, SMALL_PARSER, train, train_frame_parser, train_propbank

# The tests are the same on every machine. With a GPU in sight, models would move to it, and a
# fork could not use CUDA. Torch reads this when it first looks for one, and children inherit it.
os.environ["CUDA_VISIBLE_DEVICES"] = ""

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# Tiny tensors gain nothing from a second thread.
torch.set_num_threads(1)
# A short training would spend a quarter of its time searching for plugins again.
allennlp_train.import_plugins = cache(allennlp_train.import_plugins)
# Full collections walk all the libraries' objects, and all that earlier tests have kept.
gc.set_threshold(10_000, 10, 100)


def _unshare_progress_lock():
    """Forks would share tqdm's own lock, and one that is killed holding it would hang the rest."""
    tqdm.set_lock(threading.RLock())


_unshare_progress_lock()
os.register_at_fork(after_in_child=_unshare_progress_lock)


@pytest.fixture(autouse=True)
def _seeded_and_in_the_checkout(monkeypatch):
    random.seed(0)
    torch.manual_seed(0)
    monkeypatch.chdir(ROOT)
    for name in list(os.environ):
        if name.startswith("FSRL_") and name not in ("FSRL_CORPORA", "FSRL_SCORED"):
            monkeypatch.delenv(name)


@pytest.fixture
def two_threads():
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("FSRL_CORPORA"):
        pytest.skip("FSRL_CORPORA does not name a folder of the real corpora")
    return Path(os.environ["FSRL_CORPORA"])


@pytest.fixture(scope="session")
def scored():
    if not os.environ.get("FSRL_SCORED"):
        pytest.skip("FSRL_SCORED does not name the files that the official scorers scored")
    return Path(os.environ["FSRL_SCORED"])


@pytest.fixture(scope="session")
def crf_archive(tmp_path_factory):
    return train("demo", tmp_path_factory.mktemp("crf"))


@pytest.fixture(scope="session")
def frame_parser_archive(tmp_path_factory):
    return train_frame_parser(tmp_path_factory.mktemp("frame_parser"), 12)


@pytest.fixture(scope="session")
def propbank_archive(tmp_path_factory):
    return train_propbank(tmp_path_factory.mktemp("propbank"), 14)


def _parser(config, folder):
    data = {
        f"FSRL_{n.upper()}": FIXTURES / f"conll/up1-english-{n}.conllu" for n in ("train", "dev")
    }
    longer = {"trainer.num_epochs": 25, "trainer.optimizer.lr": 0.01}
    return train(config, folder, {**SMALL_PARSER, **longer}, **data)


@pytest.fixture(scope="session")
def parser_archive(tmp_path_factory):
    return _parser("transition_upb", tmp_path_factory.mktemp("parser"))


@pytest.fixture(scope="session")
def raw_text_archive(tmp_path_factory):
    return _parser("transition/transition_upb_words_alone", tmp_path_factory.mktemp("raw"))
