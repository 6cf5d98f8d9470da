"""A predictor in other processes and threads."""

import copy
import multiprocessing
import pickle
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import torch
from allennlp.predictors import Predictor

from fsrl_plugins import load
from tests.support import FIXTURES

CRF = FIXTURES / "archives/crf-format-2.tar.gz"
TEXTS = [{"text": f"A sailor sold {count} apples to Ivo{count}."} for count in range(8)]
TARGETS = [text | {"targets": [{"text": "sold", "frame": "Commerce_sell"}]} for text in TEXTS]


@pytest.fixture(scope="module")
def cases(raw_text_archive):
    """Each kind of model, with records and their parses. The shipped one multiplies in int8."""
    predictors = [load(CRF), load(raw_text_archive), load(tasks=["frames", "propbank"])]
    found = [
        (predictor, records, [predictor.parse(record) for record in records])
        for predictor, records in zip(predictors, [TARGETS, TEXTS, TEXTS], strict=True)
    ]
    assert all(parse["frames"] for *_, parses in found for parse in parses)
    return found


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_another_process_gives_the_same_parses(cases, two_threads, method):
    torch.ones(2**20).sum()  # Starts the threads that a fork will lack.
    with multiprocessing.get_context(method).Pool(1) as pool:
        for predictor, records, wanted in cases:
            assert pool.map_async(predictor.parse, records[:2], chunksize=2).get(120) == wanted[:2]


def test_threads_give_the_same_parses(cases):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            for predictor, records, wanted in cases:
                assert list(pool.map(predictor.parse, records)) == wanted
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("loader", [load, Predictor.from_path])
def test_an_unused_predictor_pickles_without_its_archive(tmp_path, frame_parser_archive, loader):
    archive = shutil.copy(frame_parser_archive, tmp_path)
    predictor = loader(archive)
    shutil.rmtree(tmp_path)
    assert pickle.loads(pickle.dumps(predictor)).parse(TEXTS[0]) == predictor.parse(TEXTS[0])
    assert copy.copy(predictor).reader is predictor.reader


def test_loading_and_parsing_draw_no_random_number(frame_parser_archive, raw_text_archive):
    def states():
        return torch.get_rng_state().tolist(), random.getstate(), repr(numpy.random.get_state())

    before = states()
    for archive in (frame_parser_archive, raw_text_archive):
        load(archive).parse(TEXTS[0])
    load(CRF).parse(TARGETS[0])
    assert states() == before
