"""What every model promises, through each way of calling it."""

import json

import pytest

from fsrl_plugins import load
from fsrl_plugins.dataset_readers import FrameNetReader
from fsrl_plugins.formats.records import parse_record
from tests.support import allennlp, roles_of, write_lines

NAMES = {
    "crf_archive": "Commerce_sell",
    "frame_parser_archive": "Commerce_sell",
    "propbank_archive": "sell.01",
    "raw_text_archive": "sell.01",
}
SENTENCES = ["Mara sold the boat.", "A sailor sold some apples to Ivo.", "Lena sold a lamp."]


@pytest.fixture(params=NAMES)
def archive(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def records(request):
    target = {"text": "sold", "frame": NAMES[request.node.callspec.params["archive"]]}
    return [{"sentence": sentence, "targets": [target]} for sentence in SENTENCES]


def labels(parse):
    return [(frame["frame"], frame["target"], roles_of(frame)) for frame in parse["frames"]]


def test_every_interface_gives_the_same_labels(tmp_path, archive, records):
    predictor = load(archive)
    wanted = [labels(predictor.parse(record)) for record in records]
    assert all(roles for ((_, _, roles),) in wanted)
    instances = [predictor.reader.sentence_to_instances(*parse_record(each))[0] for each in records]
    for parses in (
        predictor.stream(records),
        predictor.predict_batch_json(records),
        predictor.predict_batch_instance(instances),
        map(predictor.predict_instance, instances),
        allennlp("predict", archive, write_lines(tmp_path / "in.jsonl", *records)).lines,
    ):
        assert list(map(labels, parses)) == wanted


def test_text_to_instance_gives_what_predict_instance_takes(archive, records):
    predictor, (sentence,) = load(archive), parse_record(records[0])
    target = sentence.frames[:1] if isinstance(predictor.reader, FrameNetReader) else ()
    instance = predictor.reader.text_to_instance(sentence, *target)
    assert labels(predictor.predict_instance(instance)) == labels(predictor.parse(records[0]))


def test_a_generator_may_fill_one_dict_again_and_again(archive, records):
    def refilled(record={"words": []}):  # noqa: B006
        for each in records:
            record.update(each)
            record["words"][:] = each["sentence"].split()
            yield record

    parses = list(load(archive).stream(refilled()))
    assert [(p["sentence"], " ".join(p["words"])) for p in parses] == [(s, s) for s in SENTENCES]


def test_output_with_an_error_in_it_can_be_shown(tmp_path, archive, records):
    result = allennlp("predict", archive, write_lines(tmp_path / "in.jsonl", records[0], {}))
    assert json.loads(result.stdout.splitlines()[1])["line"] == 2
    shown = allennlp("show", write_lines(tmp_path / "out.jsonl", *result.lines))
    assert (shown.error, SENTENCES[0] in shown.stdout) == (None, True)
