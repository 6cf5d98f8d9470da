"""Ordinary but odd text, through every model."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins import load
from fsrl_plugins.formats import files, records
from tests.support import allennlp, write_lines

TEXTS = [
    "sold",
    "?!... --",
    "the red door",
    "sold   the\t\tboat  ",
    "sold sold sold sold",
    "sold 🚤 e\u0301 Ελένη 船 مرحبا \u200b \x00 \u2028 \x85",
    "sold [SEP] [CLS] <t> </t> [PAD] @@UNKNOWN@@ @@PADDING@@",
    "sold [[boat|ship]] {{cite}} ''x''",
    "sold " + "x1" * 400,
    "\u200b",
    "sold " + "and so on " * 90,
]
FINDERS = ["frame_parser_archive", "propbank_archive", "raw_text_archive"]


def check(parse, key):
    for frame in parse["frames"]:
        for span in [frame["target"], *frame["arguments"]]:
            assert parse[key][span["start"] : span["end"]] == span["text"] != ""


@pytest.mark.parametrize("archive", ["crf_archive", *FINDERS])
def test_with_a_given_target(request, archive):
    target = {"start": 0, "end": 1, "frame": "sell.01" if "prop" in archive else "Commerce_sell"}
    inputs = [{"sentence": text, "targets": [target]} for text in TEXTS]
    for parse in load(request.getfixturevalue(archive)).predict_batch_json(inputs):
        assert len(parse["frames"]) == 1
        check(parse, "sentence")


@pytest.mark.parametrize("archive", FINDERS)
def test_as_a_text_file_whose_output_is_input(request, tmp_path, archive):
    texts, archive = [*TEXTS, "", " \t"], request.getfixturevalue(archive)
    (tmp_path / "in.txt").write_text("\n".join(texts) + "\n", encoding="utf-8")
    result = allennlp("predict", archive, tmp_path / "in.txt")
    assert [parse["text"] for parse in result.lines] == texts
    for parse in result.lines:
        check(parse, "text")
    again = allennlp("predict", archive, "-", stdin=result.stdout.encode())
    assert (result.error, again.error) == (None, None)
    assert [len(each["frames"]) for each in again.lines] == [len(p["frames"]) for p in result.lines]


@pytest.mark.parametrize("archive", FINDERS)
def test_a_transcript_with_no_full_stop_is_parsed_to_its_end(request, archive):
    parse = load(request.getfixturevalue(archive)).parse("Mara sold the boat at noon " * 200)
    starts = [frame["target"]["start"] for frame in parse["frames"]]
    assert starts == sorted(set(starts))
    assert starts[-1] > 0.9 * len(parse["text"])
    check(parse, "text")


@pytest.mark.parametrize("archive", FINDERS)
def test_any_string(request, archive):
    predictor = load(request.getfixturevalue(archive))

    @given(st.lists(st.text(max_size=6) | st.sampled_from([" sold ", " Mara", ". "]), max_size=8))
    def parse(parts):
        check(predictor.parse("".join(parts)), "text")

    parse()


def test_a_line_past_a_limit_costs_that_line_alone(tmp_path, monkeypatch, frame_parser_archive):
    monkeypatch.setattr(files, "MAX_LINE", 100)
    monkeypatch.setattr(records, "MAX_TARGETS", 2)
    longest = {"text": "a" * (100 - len(json.dumps({"text": ""})))}
    inputs = [longest, {"text": "a" * 300}, {"text": "a", "targets": [{"text": "a"}] * 3}, longest]
    result = allennlp("predict", frame_parser_archive, write_lines(tmp_path / "in.jsonl", *inputs))
    assert [line.get("error") for line in result.lines] == [
        None,
        "the line is over the limit of 100 characters",
        "`targets` is over the limit of 2",
        None,
    ]
