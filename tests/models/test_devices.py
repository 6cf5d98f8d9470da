"""
What a GPU needs of the host, checked without one. Tensors on torch's meta device hold no values,
so reading one fails, and so does mixing one with a CPU's.
"""

import pytest
import torch
from allennlp.data import allennlp_collate

from fsrl_plugins import load
from fsrl_plugins.bulk.job import pool_for
from fsrl_plugins.dataset_readers import LengthSampler, length_sampler
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.modules import attention, hardware, transfers
from fsrl_plugins.modules.one_pass import head
from fsrl_plugins.predictors import frames
from tests.support import FIXTURES

BOTH = FIXTURES / "archives/one_pass-format-2.tar.gz"
TEXTS = ["Mara never sold the boat to Ivo.", "Ivo may eat the soup, and Lena ate the rice."] * 4
GIVEN = {"sentence": TEXTS[0], "targets": [{"text": "sold"}]}


@pytest.fixture
def parser():
    return load(BOTH, tasks=["frames", "propbank"])


def test_a_batch_waits_for_the_device_four_times_for_both_tasks(parser, monkeypatch):
    answers, fetch = [], transfers.fetch
    monkeypatch.setattr(head, "_AT_A_TIME", 40)
    monkeypatch.setattr(transfers, "fetch", lambda own: answers.append(fetch(own)) or answers[-1])
    wanted = list(parser.stream([*TEXTS, GIVEN]))
    assert len(answers) == 4

    parser._model.to("meta")
    monkeypatch.setattr(transfers, "fetch", lambda _: answers.pop(0))
    assert list(parser.stream([*TEXTS, GIVEN])) == wanted
    assert answers == []


def test_a_training_step_never_waits_for_the_device(parser):
    sentences = [one for parse in parser.stream(TEXTS) for one in parse_record(parse)]
    instances = [parser.reader.text_to_instance(one, labelled=True) for one in sentences]
    model = parser._model.to("meta").train().requires_grad_()
    model(**allennlp_collate(instances))["loss"].backward()
    assert model.encoder.transformer.embeddings.weight.grad.is_meta


def test_cudnns_attention_is_off_within_our_call_alone(monkeypatch):
    monkeypatch.setattr(
        torch.nn.functional,
        "scaled_dot_product_attention",
        lambda *_, **__: torch.backends.cuda.cudnn_sdp_enabled(),
    )
    assert attention.attend(*torch.zeros(3, 1, 1, 8, 8, device="meta"), None, None) is False
    assert torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize(("gigabytes", "scale"), [(0.5, 1), (6.5, 6), (79, 32)])
def test_batches_grow_with_a_gpus_free_memory(monkeypatch, gigabytes, scale):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (int(gigabytes * 2**30), 0))
    assert hardware.batch_scale.__wrapped__(torch.device("cuda", 0)) == scale
    for module in (frames, length_sampler):
        monkeypatch.setattr(module, "batch_scale", lambda _: scale)
    assert load(BOTH).tokens_in_a_batch == 1024 * scale
    instances = [{"inputs": "ab"}] * 192
    assert LengthSampler(2, 2, follow_device=True).get_num_batches(instances) == 192 // scale
    assert LengthSampler(2, 2).get_num_batches(instances) == 192


def test_running_out_of_memory_halves_the_batch_and_goes_on(parser, monkeypatch):
    wanted, frames_of, sizes, room = list(parser.stream(TEXTS)), parser._model.frames_of, [], 2

    def limited(batch):
        sizes.append(len(batch))
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return frames_of(batch)

    monkeypatch.setattr(parser._model, "frames_of", limited)
    assert list(parser.stream(TEXTS)) == wanted
    assert sizes == [8, 4, 2, 2, 4, 2, 2]
    sizes.clear()
    assert list(parser.stream(TEXTS)) == wanted
    assert max(sizes) <= 2
    room = 0
    with pytest.raises(InputError, match="too little free memory"):
        parser.parse(TEXTS[0])


@pytest.mark.parametrize(
    ("cores", "gpus", "files", "pool"),
    [
        (16, 0, 99, (16, 0)),
        (16, 1, 99, (8, 0.125)),
        (16, 4, 99, (16, 0.25)),
        (16, 2, 5, (5, 0.3333)),
    ],
)
def test_bulk_workers_share_each_gpu(cores, gpus, files, pool):
    assert pool_for({"CPU": cores, "GPU": gpus}, files) == pool
