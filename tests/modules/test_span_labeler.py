import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.modules.one_pass.span_labeler import SpanLabeler
from fsrl_plugins.modules.transfers import finish
from tests.literal import spans as literal


def decode(labeler, vectors, free, threshold, repeatable):
    work = labeler.decode(vectors, free, threshold, numpy.arange(3) == repeatable)
    return finish(work).by_target(len(free))


@given(st.lists(st.booleans(), min_size=1, max_size=7), st.integers(0, 99))
@torch.no_grad()
def test_decoding_equals_the_literal_one(free, seed):
    torch.manual_seed(seed)
    labeler = SpanLabeler(6, labels=3)
    for weights in labeler.parameters():
        weights.normal_(std=0.4)
    free = numpy.array([free, free[::-1]])
    vectors = torch.randn(*free.shape, 6)
    for row, found in enumerate(decode(labeler, vectors, free, 0.1, repeatable=2)):
        wanted = literal.decode(labeler, vectors[row], free[row], 0.1, {2})
        assert list(map(tuple, found)) == [pytest.approx(each, abs=1e-5) for each in wanted]


def test_it_learns_a_modifier_four_times_and_passes_over_a_span_that_holds_its_target():
    labeler, vectors = SpanLabeler(16, labels=2), torch.randn(1, 9, 16)
    free = numpy.arange(9)[None] != 4
    spans = [(1, 0, 1), (1, 2, 2), (0, 3, 3), (1, 5, 7), (1, 8, 8)]
    gold, taught = numpy.array([(0, *span) for span in spans]), numpy.array([True])
    optimizer = torch.optim.Adam(labeler.parameters(), 0.05)
    for _ in range(80):
        optimizer.zero_grad()
        labeler.loss(vectors, free, taught, gold).backward()
        optimizer.step()
    (found,) = decode(labeler, vectors, free, 0.5, repeatable=1)
    assert sorted(span[:3] for span in found) == sorted(spans)
    assert labeler.loss(vectors, free, taught, numpy.array([[0, 0, 3, 5]])) < 1000
