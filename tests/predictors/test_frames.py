import pytest
from allennlp.predictors import Predictor

from fsrl_plugins import load
from fsrl_plugins.errors import InputError
from tests.support import FRAMENET, roles_of

RECORD = {
    "id": 7,
    "sentence": "Mara sold the boat.",
    "targets": [{"start": 5, "end": 9, "frame": "Commerce_sell"}],
}


@pytest.fixture(scope="module")
def predictor(crf_archive):
    return load(crf_archive)


def test_the_archives_default_predictor_gives_the_documented_json(crf_archive):
    sure = pytest.approx(1, abs=0.4)
    assert Predictor.from_path(crf_archive).predict_json(RECORD) == {
        "id": 7,
        "sentence": "Mara sold the boat.",
        "frames": [
            {
                "frame": "Commerce_sell",
                "score": 1.0,
                "target": {"start": 5, "end": 9, "text": "sold"},
                "arguments": [
                    {"role": "Seller", "start": 0, "end": 4, "text": "Mara", "score": sure},
                    {"role": "Goods", "start": 10, "end": 18, "text": "the boat", "score": sure},
                ],
            }
        ],
    }


def test_output_is_valid_input_and_its_roles_are_not_read(predictor):
    output = predictor.predict_json(RECORD)
    wrong = {**output["frames"][0], "arguments": [{"role": "Goods", "text": "Mara"}]}
    assert predictor.predict_json({**output, "frames": [wrong]}) == output


def test_a_document_has_offsets_into_its_own_text(predictor):
    text = "It rained.\n\nLena ate the soup."
    (frame,) = predictor.predict_json(
        {"text": text, "targets": [{"text": "ate", "frame": "Ingestion"}]}
    )["frames"]
    assert roles_of(frame) == [("Ingestor", "Lena"), ("Ingestibles", "the soup")]
    assert frame["arguments"][0]["start"] == text.index("Lena")


@pytest.mark.parametrize(
    "record", [{"sentence": ""}, {"text": " \t"}, {"tokens": []}, {"sentence": "Hi", "targets": []}]
)
def test_nothing_to_label_gives_no_frames(predictor, record):
    assert predictor.predict_json(record)["frames"] == []


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (None, "cannot find targets"),
        ([{"text": "sold"}], "cannot choose frames"),
        (
            [{"text": "sold", "frame": "Commerce_sel"}],
            "unknown frame .* did you mean 'Commerce_sell'",
        ),
    ],
)
def test_it_says_what_the_model_cannot_do(predictor, targets, message):
    with pytest.raises(InputError, match=message):
        predictor.predict_json({**RECORD, "targets": targets})


def test_a_stream_is_lazy_and_in_order(predictor):
    def endless():
        for number in range(10**9):
            yield {**RECORD, "id": number, "sentence": RECORD["sentence"] + " now" * (number % 7)}

    results = predictor.stream(endless())
    assert [next(results)["id"] for _ in range(600)] == list(range(600))


def test_instances_give_the_same_json(predictor):
    instances = list(predictor.reader.read(f"{FRAMENET}#dev"))
    assert predictor.predict_batch_instance(instances) == list(
        predictor.predict_corpus(f"{FRAMENET}#dev")
    )
