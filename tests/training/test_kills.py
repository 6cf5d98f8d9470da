"""Real signals, sent to real training processes."""

import json
import multiprocessing
import os
import random
import signal
import time

import pytest
import torch
from allennlp.common.util import install_sigterm_handler

from tests.support import FRAMENET, SMALL_FRAME_PARSER, TINY_BERT, allennlp

SETTINGS = {
    **SMALL_FRAME_PARSER,
    "trainer.num_epochs": 8,
    "dataset_reader.max_instances": 64,
    "validation_dataset_reader.max_instances": 8,
    "data_loader.batch_sampler.batch_size": 8,
    "trainer.checkpointer.save_every_num_batches": 1,
}


def run(folder, *flags):
    config = "training_configs/frame_parser_fn17.jsonnet"
    data = {"FSRL_TRAIN": f"{FRAMENET}#train", "FSRL_ENCODER": TINY_BERT}
    return allennlp("train", config, "-s", folder, "-o", json.dumps(SETTINGS), *flags, **data)


def signalled(folder, number, is_time, delay, *flags):
    def as_the_script_does():
        # A background job inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        install_sigterm_handler()
        run(folder, *flags)

    # A fork has the libraries loaded already.
    process = multiprocessing.get_context("fork").Process(target=as_the_script_does)
    process.start()
    while process.is_alive() and not is_time():
        time.sleep(0.001)
    time.sleep(delay)
    if process.is_alive():
        os.kill(process.pid, number)
    process.join()
    return process.exitcode


def test_twenty_kills_end_with_the_weights_of_a_run_left_alone(tmp_path):
    alone, folder, rng = tmp_path / "alone", tmp_path / "killed", random.Random(0)
    assert run(alone).error is None
    for kill in range(20):
        before = set(folder.glob(".*.partial"))

        def is_writing(before=before):
            return set(folder.glob(".*.th.*.partial")) - before

        # Every other kill aims at a checkpoint that is half written.
        delay = rng.uniform(0, 0.15) if kill % 2 else 0
        flags = ["--recover"] if kill else []
        assert signalled(folder, signal.SIGKILL, is_writing, delay, *flags) == -signal.SIGKILL
    assert run(folder, "--recover").error is None
    for name in ("best.th", "model_state_e8_b0.th"):
        torch.testing.assert_close(*(torch.load(f / name) for f in (folder, alone)), rtol=0, atol=0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_usable_model(tmp_path, number):
    signalled(tmp_path, number, (tmp_path / "best.th").exists, 0.02)
    assert not (tmp_path / "metrics.json").exists()
    assert allennlp("evaluate", tmp_path / "model.tar.gz", f"{FRAMENET}#dev").json["loss"] > 0
