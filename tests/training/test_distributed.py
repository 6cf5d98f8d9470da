"""Every model in two gloo processes: on one node, and as two nodes on loopback."""

import json
import multiprocessing
import socket
import sys

import pytest
from torch.multiprocessing import start_processes

from fsrl_plugins import load
from tests.support import FIXTURES, FRAMENET, SMALL_FRAME_PARSER, SMALL_PARSER, TINY_BERT, allennlp

FRAMES = f"{FRAMENET}#train", f"{FRAMENET}#dev"
TREES = [str(FIXTURES / f"conll/up1-english-{name}.conllu") for name in ("train", "dev")]
MODELS = {
    "demo": ({}, *FRAMES),
    "frame_parser_fn17": (SMALL_FRAME_PARSER, *FRAMES),
    "transition_upb": (SMALL_PARSER, *TREES),
}


def node(rank, config, folder, overrides, variables):
    # Forked workers spare each of them the loading of the libraries.
    sys.modules["allennlp.commands.train"].mp.spawn = lambda *args, **options: start_processes(
        *args, **options, start_method="fork"
    )
    arguments = [f"training_configs/{config}.jsonnet", "-s", folder / str(rank), "-o", overrides]
    flags = ["--node-rank", rank, "--include-package", "tests.training.seen"]
    sys.exit(allennlp("train", *arguments, *flags, **variables).error)


@pytest.mark.parametrize("nodes", [1, 2])
@pytest.mark.parametrize("config", MODELS)
def test_each_instance_is_seen_once_and_the_scores_are_one_processs(tmp_path, config, nodes):
    settings, train, dev = MODELS[config]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    overrides = {
        **settings,
        "trainer.num_epochs": 1,
        "trainer.callbacks": [{"type": "test_seen"}],
        # Small batches of uneven sizes give the two shares different numbers of them.
        "data_loader.batch_sampler.max_tokens": 300 if config == "demo" else 45,
        "distributed": {
            "cuda_devices": [-1] * (3 - nodes),
            "num_nodes": nodes,
            "primary_port": port,
        },
    }
    variables = {"FSRL_TRAIN": train, "FSRL_DEV": dev, "GLOO_SOCKET_IFNAME": "lo"}
    if config != "transition_upb":
        variables["FSRL_ENCODER"] = TINY_BERT
    processes = [
        multiprocessing.get_context("fork").Process(
            target=node, args=(rank, config, tmp_path, json.dumps(overrides), variables)
        )
        for rank in range(nodes)
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join(100)
        process.kill()
    assert [process.exitcode for process in processes] == [0] * nodes

    archive = tmp_path / "0/model.tar.gz"
    seen = [line for path in tmp_path.glob("*/seen*") for line in path.read_text().splitlines()]
    assert sorted(seen) == sorted(one.place for one in load(archive).reader.read_sentences(train))
    reported = json.loads((tmp_path / "0/metrics.json").read_text())
    alone = allennlp("evaluate", archive, dev).json
    assert {name: reported[f"best_validation_{name}"] for name in alone} == pytest.approx(
        alone, 1e-3
    )
