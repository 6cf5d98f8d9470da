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


def test_a_parse_displays_itself(parser):
    shown = parser.parse("Mara sold the boat. <b>")._repr_html_()
    assert "Mara<small>Seller</small>" in shown
    assert "<b>" not in shown
    assert parser.parse("")._repr_html_() is None
