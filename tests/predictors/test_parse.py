import pandas
import pytest

from fsrl_plugins import load, to_rows
from fsrl_plugins.errors import InputError


@pytest.fixture(scope="module")
def parser(frame_parser_archive):
    return load(frame_parser_archive)


def test_a_stream_takes_strings_and_records_and_survives_anything_else(parser):
    text, record, error = parser.stream(["Ivo ate the soup.", {"tokens": ["Ivo", "ran"]}, None])
    assert text == parser.parse({"text": "Ivo ate the soup."})
    assert record["sentence"] == "Ivo ran"
    assert isinstance(error, InputError)
    with pytest.raises(TypeError, match="give one to `parse`"):
        parser.stream("Ivo ate the soup.")


def test_rows_for_pandas(parser):
    parses = list(parser.stream([None, {"id": 7, "text": "Mara sold the boat."}]))
    table = pandas.DataFrame(to_rows(parses))
    assert table[["record", "id", "frame", "target_text", "role", "text"]].values.tolist() == [
        [1, 7, "Commerce_sell", "sold", "Seller", "Mara"],
        [1, 7, "Commerce_sell", "sold", "Goods", "the boat"],
    ]
    parses[1]["frames"][0]["arguments"] = []
    assert [(row["frame"], row["role"]) for row in to_rows(parses[1])] == [("Commerce_sell", None)]


def test_rows_have_their_sentence_and_the_inputs_other_keys(parser):
    own = {"role": "agent", "input_role": 1, "tags": ["a"], "record": "r"}
    rows = list(to_rows(parser.parse({"text": "Ivo ate the soup. Mara sold the boat.", **own})))
    assert [row["sentence"] for row in rows] == ["Ivo ate the soup."] * 2 + [
        "Mara sold the boat."
    ] * 2
    for row in rows:
        start, end = (row[edge] - row["sentence_start"] for edge in ("start", "end"))
        assert row["sentence"][start:end] == row["text"]
        assert [row[key] for key in ("input_input_role", "input_role", "tags")] == [
            "agent",
            1,
            ["a"],
        ]
        assert (row["record"], row["input_record"]) == (0, "r")
    row = next(to_rows(parser.parse({"tokens": ["Ivo", "ate", "the", "soup"], "text": "own"})))
    assert (row["sentence"], row["input_text"], row["text"]) == ("Ivo ate the soup", "own", "Ivo")


def test_a_parse_displays_itself(parser):
    shown = parser.parse("Mara sold the boat. <b>")._repr_html_()
    assert "Mara<small>Seller</small>" in shown
    assert "<b>" not in shown
    assert parser.parse("")._repr_html_() is None
