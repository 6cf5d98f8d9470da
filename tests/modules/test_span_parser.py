import itertools

import numpy
import pytest
import torch

from fsrl_plugins import load
from fsrl_plugins.dataset_readers.span_parser_inputs import SpanParserInputs
from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.modules.transition_parser.head_words import HeadWords
from fsrl_plugins.modules.transition_parser.span_parser import (
    SpanParser,
    holding_both,
    shares_of_ends_and_mean,
)
from tests.support import FIXTURES

SOLD = "Mara sold the old boat to Ivo ."


@pytest.mark.parametrize("length", [1, 2, 7])
def test_sums_over_spans_equal_those_of_a_loop(length):
    spans = torch.rand(2, length, length).triu()
    both, firsts, lasts, means = wanted = torch.zeros(4, 2, length, length)
    for first, last in itertools.combinations_with_replacement(range(length), 2):
        words, weight = slice(first, last + 1), spans[:, first, last, None]
        both[:, words, words] += weight[..., None]
        firsts[:, words, first] += weight
        lasts[:, words, last] += weight
        means[:, words, words] += weight[..., None] / (last - first + 1)
    fast = torch.stack([holding_both(spans), *shares_of_ends_and_mean(spans)])
    torch.testing.assert_close(fast, wanted)


def test_it_sees_what_the_shipped_parser_does_in_any_window_of_any_sentence():
    """The last sentence takes several windows."""
    parser, inputs = SpanParser("propbank-en").train(), SpanParserInputs("propbank-en", None)
    texts = ["Yes", SOLD, "It rained all day . " * 70 + SOLD]
    sentences = [one for text in texts for one in parse_record({"tokens": text.split()})]
    fields = list(map(inputs, sentences))
    assert len(fields[2]) > 2
    reading = parser(fields[0].batch_tensors(fields), numpy.array([1, 8, 358]))
    assert not any(module.training for module in parser.modules())

    sentence, predicate = numpy.array([1, 2]), numpy.array([1, 351])
    (frame,) = load("propbank-en").predict_json({"tokens": SOLD.split()})["frames"]
    assert parser.senses(reading, sentence, predicate) == [frame["frame"]] * 2
    assert (reading.features[sentence, predicate, -1] > 0.9).all()
    features, together = parser.spans(reading, sentence, predicate)
    labels = features[..., -3 - len(parser.head.labels) : -3]
    for row, start in enumerate((0, 350)):
        _, words, roles = (labels[row, None] > 0.5).nonzero().T
        found = [(w - start, parser.head.labels[r]) for w, r in zip(words, roles, strict=True)]
        assert found == [(0, "ARG0"), *((w, "ARG1") for w in (2, 3, 4)), (5, "ARG2"), (6, "ARG2")]
        assert (together[row, start + 4] > 0.5).nonzero().ravel().tolist() == [
            start + word for word in (2, 3, 4)
        ]


@pytest.mark.parametrize("guess_trees", [True, False])
def test_its_features_need_no_wait_for_the_device(guess_trees):
    """Tensors on the meta device hold no values, so reading one fails."""
    archive = str(FIXTURES / "archives/one_pass-format-2.tar.gz")
    parser = SpanParser(archive).to("meta")
    head_words = HeadWords(parser.word_dim, parser.pair_dim, 6, guess_trees).to("meta")
    field = SpanParserInputs(archive, None)(*parse_record({"tokens": SOLD.split()}))
    reading = parser(field.batch_tensors([field]), numpy.array([8]))
    heads = torch.tensor([[2, 0, 5, 5, 2, 7, 2, 2]], device="meta")
    features, _ = head_words(parser, reading, reading.features, heads)
    assert features(numpy.array([0, 0]), numpy.array([1, 4])).shape == (2, 8, 6)
