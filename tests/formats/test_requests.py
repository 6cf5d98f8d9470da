"""What one text of a file is, and which files are no prose."""

import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.formats.requests import read_requests
from tests.support import PROPBANK, allennlp, roles_of

PARAGRAPHS = [
    "The old farmer sold the boat to Ivo on Monday. A well-known pilot gave Lena the map, and "
    "she walked from the market to the harbour. Nobody asked her why.",
    "Mara bought some apples from the baker - for two pounds - and ate them at the station.",
    "It rained.",
]
MAIL = """\
From: Mara
Subject: the boat

Hi Ivo,
The old farmer sold the boat to a young doctor on Monday, and the
doctor gave it to Lena. We still need:
- a map of the harbour, which the teacher bought from a sailor in
  March
- some bread

> Lena walked from the market to the harbour and ate a warm pie at
> the station.
>
> She gave the lamp away.

Thanks,
Mara
"""


@pytest.fixture
def predict(tmp_path, frame_parser_archive):
    def run(content, *options, name="in.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return allennlp("predict", frame_parser_archive, tmp_path / name, *options)

    return run


def texts(result):
    assert result.error is None
    return [line["text"] for line in result.lines]


def test_a_sentence_runs_on_over_a_wrapped_line(predict):
    (line,) = predict("The old farmer sold the\nboat to Ivo on Monday.\n").lines
    assert ("Goods", "the\nboat") in roles_of(line["frames"][0])


@given(st.integers(24, 80), st.sampled_from(["", "> ", "  "]), st.sampled_from(["\n", "\r\n"]))
def test_wrapped_paragraphs_have_the_words_of_the_unwrapped(tmp_path_factory, width, margin, end):
    def words(text):
        return [[word for word in one.tokens if word != ">"] for one in parse_record(text)]

    indents = {"initial_indent": margin, "subsequent_indent": margin}
    wrapped = "\n\n".join(textwrap.fill(each, width, **indents) for each in PARAGRAPHS)
    path = tmp_path_factory.getbasetemp() / "wrapped.txt"
    path.write_text(wrapped, newline=end)
    found = [words(record) for _, record in read_requests(str(path), None)]
    assert found == [words({"text": each}) for each in PARAGRAPHS]


@pytest.mark.parametrize(
    "part",
    [
        "From: Mara <mara@example.com>\nTo: Ivo <ivo@example.com>\nSubject: the boat\nDate: May",
        "- a map of the harbour\n- a loaf of brown bread\n- a lamp for the cabin\n- a long rope",
        "Kind regards\nHarbour Office\nBoats and Ropes\nNorth Quay 12\nOpen Mondays",
    ],
)
def test_one_wrapped_sentence_is_joined_beside_lines_that_need_no_stop(tmp_path, part):
    wrapped = "I ordered two chairs in March and you charged my card twice, but\nnothing came."
    (path := tmp_path / "mail.txt").write_text(f"{wrapped}\n\n{part}\n")
    _, first = next(iter(read_requests(str(path), None)))
    assert first["text"] == wrapped


def test_the_parts_of_a_mail_stay_apart(predict):
    assert [re.sub(r"\s+", " ", text)[:24] for text in texts(predict(MAIL))] == [
        "From: Mara",
        "Subject: the boat",
        "Hi Ivo,",
        "The old farmer sold the ",
        "- a map of the harbour, ",
        "- some bread",
        "> Lena walked from the m",
        "> She gave the lamp away",
        "Thanks,",
        "Mara",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Fed hikes rates again", "Oil falls as talks stall", "iPhone sales slow in March"],
        ["can u pick up the kids tmrw", "she just texted me back", "ok see you at the station"],
        ["Mara sold the boat.", "", "ivo ate the soup.", "Lena walked home."],
        ["Who did you give the keys to", "lol no idea", "ask Rob", "he left at noon."],
        ["{laughs} Mara sold the boat.", "[1] See above."],
        ["Yes, please", "No, thanks"],
        PARAGRAPHS,
    ],
)
def test_one_text_a_line_stays_so(predict, lines):
    assert texts(predict("\n".join(lines) + "\n", name="in.md")) == lines


def test_the_unit_settles_it_by_hand(predict):
    content = "Mara sold the\nboat.\n\nIvo ran.\nLena ran.\n"
    assert texts(predict(content, "--unit", "line")) == content.splitlines()
    assert texts(predict(content, "--unit", "paragraph")) == content.strip().split("\n\n")
    assert texts(predict(content, "--unit", "file")) == [content.strip()]


def test_a_bad_byte_costs_its_paragraph_alone(predict):
    result = predict(b"Mara sold the\nb\xf6at.\n\nIvo ran.\n")
    assert [line.get("line") for line in result.lines] == [2, None]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", "PK\3\4\0", "is a workbook"),
        ("a.txt", 'id,body\n1,"Mara sold, and\nran."\n2,Ivo ran.\n', "is a table"),
        ("a", "Ticket id;Body\n1;Mara sold the boat.\n", "is a table"),
        ("a.txt", "<!DOCTYPE html>\n<p>Mara sold the boat.</p>\n", "is a formatted document"),
        ("a.txt", "Mara ran.\nIvo ran.\n".encode("utf-16"), "is UTF-16"),
        ("a.txt", "\nMara ran.\nIvo ran.\n".encode("utf-16-le"), "is UTF-16"),
        ("a.jsonl", '{"text": "Mara ran."}\n'.encode("utf-16-be"), "is UTF-16"),
    ],
)
def test_what_is_no_prose_gets_one_refusal(predict, name, content, cause):
    result = predict(content, name=name)
    assert (result.stdout, f"{name}: this {cause}" in result.error) == ("", True)


def test_piped_spans_are_refused_and_a_file_of_them_is_read(predict, frame_parser_archive):
    rows = (PROPBANK / "dev.gold_conll").read_bytes()
    assert "PropBank spans" in allennlp("predict", frame_parser_archive, "-", stdin=rows).error
    assert len(predict(rows).lines) == 12
