import json
import shutil

import pytest
from torch.nn.modules.module import register_module_forward_hook

from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.models.srl_model import SrlModel
from tests.support import FIXTURES, FRAMENET, PROPBANK, allennlp, train, write_lines

DEV = f"{FRAMENET}#dev"
GOLD = sum(len(frame.arguments) for one in read_framenet(DEV) for frame in one.frames)


@pytest.mark.parametrize(
    "limit",
    [
        {"validation_dataset_reader.max_instances": 4},
        {"validation_data_loader": {"batch_size": 4, "batches_per_epoch": 1}},
        {"validation_data_loader": {"batch_size": 16, "drop_last": True}},
        {
            "validation_data_loader.batch_sampler": {
                "type": "bucket",
                "batch_size": 16,
                "drop_last": True,
                "sorting_keys": ["inputs"],
            }
        },
        {
            "validation_data_loader.batch_sampler": {
                "type": "max_tokens_sampler",
                "max_tokens": 5,
                "sorting_keys": ["inputs"],
            }
        },
    ],
    ids=str,
)
def test_limits_meant_for_training_do_not_cut_it_short(tmp_path, limit):
    archive = train(
        "demo", tmp_path, {"trainer.num_epochs": 1, "dataset_reader.max_instances": 8, **limit}
    )
    assert allennlp("evaluate", archive, DEV).json["gold_arguments"] == GOLD
    assert allennlp("evaluate", archive, DEV, "--batch-size", 7).json["gold_arguments"] == GOLD


def test_a_limit_that_the_user_asks_for_still_counts(crf_archive):
    limit = '{"validation_dataset_reader.max_instances": 4}'
    assert allennlp("evaluate", crf_archive, DEV, "-o", limit).json["gold_arguments"] < GOLD


def test_its_files_agree_with_predict_and_score(tmp_path, crf_archive):
    metrics, predictions = tmp_path / "metrics.json", tmp_path / "predictions.jsonl"
    flags = ["--output-file", metrics, "--predictions-output-file", predictions]
    scores = allennlp("evaluate", crf_archive, DEV, *flags).json
    assert json.loads(metrics.read_text()) == scores
    assert predictions.read_text() == allennlp("predict", crf_archive, DEV).stdout
    del scores["loss"]
    assert allennlp("score", DEV, predictions).json == {
        **scores,
        "target_f1": 1,
        "frame_accuracy": 1,
    }


def with_passes(*arguments):
    """The command's result, and how many instances went through the model."""

    def count(module, _, output):
        counts.extend(output["frames"] if isinstance(module, SrlModel) else ())

    counts = []
    with register_module_forward_hook(count):
        return allennlp(*arguments), len(counts)


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("crf_archive", DEV),
        ("frame_parser_archive", DEV),
        ("propbank_archive", PROPBANK / "dev.gold_conll"),
        ("parser_archive", FIXTURES / "conll/up1-english-dev.conllu"),
    ],
)
def test_predictions_cost_no_second_pass(tmp_path, request, model, path):
    archive, output = request.getfixturevalue(model), tmp_path / "out.jsonl"
    plain = with_passes("evaluate", archive, path)
    assert with_passes("evaluate", archive, path, "--predictions-output-file", output) == plain
    assert plain[1] >= 12
    assert labels_in(output.read_text()) == labels_in(allennlp("predict", archive, path).stdout)


def test_sentences_that_are_not_scored_are_still_predicted(tmp_path, frame_parser_archive):
    sold = {"start": 5, "end": 9, "frame": "Commerce_sell"}
    long = "Mara sold the boat , " * 60 + "and Ivo ate"
    path, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    write_lines(
        path,
        {"sentence": "Ivo ate the soup."},
        {"sentence": long, "targets": [sold, {"text": "ate", "frame": "Ingestion"}]},
        {"sentence": "Mara sold the boat."},
    )
    result = allennlp("evaluate", frame_parser_archive, path, "--predictions-output-file", output)
    assert result.error is None
    wanted = allennlp("predict", frame_parser_archive, path).stdout
    assert labels_in(output.read_text()) == labels_in(wanted)


def labels_in(lines):
    """Scores may differ in their last digit with the batch."""
    records = (json.loads(line, parse_float=lambda _: None) for line in lines.splitlines())
    return [record["frames"] for record in records]


def test_one_xml_file_takes_the_models_own_lexicon(tmp_path, crf_archive):
    path = shutil.copy(f"{FRAMENET}/fulltext/KBEval__MIT.xml", tmp_path / "a, b.xml")
    assert allennlp("evaluate", crf_archive, path) == allennlp("evaluate", crf_archive, DEV)
    assert (
        "is also an input" in allennlp("evaluate", crf_archive, path, "--output-file", path).error
    )


def test_an_unknown_role_is_a_miss_and_an_unknown_frame_an_error(tmp_path, crf_archive):
    path = shutil.copy(f"{FRAMENET}/fulltext/KBEval__MIT.xml", tmp_path / "a.xml")
    path.write_text(path.read_text().replace('"Goods"', '"Wares"'))
    scores = allennlp("evaluate", crf_archive, path).json
    assert scores["gold_arguments"] == GOLD
    assert scores["recall"] < 0.95
    path.write_text(path.read_text().replace('"Giving"', '"Zzz"'))
    error = allennlp("evaluate", crf_archive, path).error
    assert error.startswith(f"error: {path}:")
    assert error.endswith("unknown frame 'Zzz'")
