"""Tables as people save them, and CSV as a spreadsheet reads it."""

import csv
import io
import json
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import format_of
from fsrl_plugins.formats.requests import read_requests
from fsrl_plugins.formats.tables.spreadsheet import csv_lines
from tests.support import allennlp

HEADER = ["id", "name", "body"]
ROWS = [
    ["007", "Zoë Lind", 'Mara sold the "old" boat, and left;\r\nIvo ate the soup.'],
    ["12345678901234567890", "Lind, Ivo", "Lena gave Ivo the map."],
    ["1e5", "", ""],
]
RECORDS = [dict(zip(["id", "name", "text"], row, strict=True)) for row in ROWS]


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(content, column=None, name="in.csv"):
        path = tmp_path / name
        if isinstance(content, dict):
            parquet.write_table(pyarrow.table(content), path := tmp_path / "in.parquet")
        else:
            path.write_bytes(content.encode(errors="surrogateescape"))
        requests = read_requests(str(path), format_of(str(path)), column=column)
        return [one if isinstance(one, dict) else f"{number}: {one}" for number, one in requests]

    return run


@pytest.mark.parametrize("column", [None, "body", " Body"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "above",
    [[], [["Tickets"], []], [["Tickets; all, of March", "", ""]], [["body"], ["Saved:", "1 May"]]],
)
def test_the_layout_changes_nothing(read, above, separator, column):
    rows = [*above, HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], []]
    assert read("\ufeff" + saved(rows, delimiter=separator), column) == RECORDS


@pytest.mark.parametrize(
    "content",
    [
        "id,body\r7,Mara sold the boat.",
        "sep=;\nid;body\n7;Mara sold the boat.\n",
        'id, body\n7, "Mara sold the boat."\n',
        ",id,body,,\n,7,Mara sold the boat.,,\n",
        "Tickets, March\nid,body\n7,Mara sold the boat.,\n",
    ],
)
def test_files_typed_by_hand_or_padded(read, content):
    assert read(content) == [{"id": "7", "text": "Mara sold the boat."}]


@given(
    st.lists(st.tuples(*[st.text('a ,;\t"\r\n=0é')] * 2), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_any_cells_come_back_as_written(tmp_path_factory, rows, separator, quoting):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(saved([("id", "body"), *rows], delimiter=separator, quoting=quoting).encode())
    found = [record for _, record in read_requests(str(path), None, column="body")]
    assert found == [{"id": a, "text": b} for a, b in rows if (a + b).strip()]


def test_a_bad_row_costs_only_itself(read):
    rows = ['1,"a\nb"', '2,"never closed', "3,c", "4,d,e", "5", "6,\udce9", '7,"f"', '8,"cut']
    assert [str(each)[:27] for each in read("\n".join(["id,body", *rows]), "body")] == [
        "{'id': '1', 'text': 'a\\nb'}",
        "4: a quoted cell is not clo",
        "{'id': '3', 'text': 'c'}",
        "6: the header has 2 cells, ",
        "7: the header has 2 cells, ",
        "8: character 3 is not UTF-8",
        "{'id': '7', 'text': 'f'}",
        "10: a quoted cell is not cl",
    ]


@given(st.text('a,"\n', max_size=40))
def test_reading_again_after_a_stray_quote_is_as_if_each_row_started_afresh(tmp_path_factory, body):
    lines, wanted, start = io.StringIO(body).readlines(), [], 0
    while start < len(lines):
        reader = csv.reader(lines[start:], strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            wanted.append((start + 2, None))
            start += 1
        else:
            wanted += [(start + 2, ",".join(cells))] * bool("".join(cells).strip())
            start += reader.line_num
    path = tmp_path_factory.getbasetemp() / "stray.csv"
    path.write_text("body\n" + body)
    found = read_requests(str(path), None, column="body")
    assert [(n, one["text"] if isinstance(one, dict) else None) for n, one in found] == wanted


def test_tsv_without_quoting_one_column_and_a_long_cell(read):
    quoted, long = '"Sold," said the old farmer.', "Mara sold it. " * 10_000
    assert read(f"id\tbody\n1\t{quoted}\n", name="in.tsv") == [{"id": "1", "text": quoted}]
    texts = ["Well, Mara sold it; Ivo ran.", long, "Yes, he did."]
    for above in ("", "sep=,\n", "# Saved today\n"):
        assert read(above + "\n".join(["body", *texts])) == [{"text": each} for each in texts]
    assert read('id, body\n1, "Hi,\n\nIvo ran."\n') == [{"id": "1", "text": "Hi,\n\nIvo ran."}]


def test_a_date_in_words_is_not_the_text(read):
    (record,) = read("sent,body\nMon 3 Jan 2024 10:00 AM,Where is order 12?\n")
    assert record["text"] == "Where is order 12?"


def test_every_other_column_survives_under_a_name_of_its_own(read):
    header = ",text,input_text,sentence,frames,error,a,a,a_2,body"
    (record,) = read(f"{header}\n0,1,2,3,4,5,6,7,8,Ivo ran.\n", "body")
    assert record == dict(
        zip(
            "column_1 input_input_text input_text input_sentence input_frames input_error "  # noqa: SIM905
            "a a_3 a_2 text".split(),
            [*"012345678", "Ivo ran."],
            strict=True,
        )
    )


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("a,b\nIvo ate it all,Mara sold it too\n", None, "--column: 'a', 'b' .* all hold text"),
        ("a,b\n1,2\n", None, "none holds text"),
        ("a,b\n", None, "it has no rows"),
        ("Title\nid,body\n1,Ivo ran\n", "text", "no column 'text'; its columns are 'id', 'body'"),
        ("1,my order is late\n2,it came in two pieces\n", None, "does not look like column names"),
        ("Mara sold the boat.\nIvo ate the soup.\n", None, "does not look like column names"),
        ("All tickets\nbody\nIvo ate the soup.\n", None, "which of these is the header"),
        ("\n,,\n", None, "the table is empty"),
        ("id,b\udcf6dy\n1,Ivo ate it\n", None, "in.csv:1: .* not UTF-8"),
        ('{"body": "Ivo ran."}\n', "body", "--column is for tables"),
        ("PAR1\x15\4cut short", None, "cannot read this as Parquet"),
        ({"id": [1], "body": ["Ivo ran."]}, "id", "'id' does not hold strings"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(read, content, column, message):
    with pytest.raises(InputError, match=message):
        read(content, column)


def test_parquet_values_become_json(read):
    columns = {
        "id": ([2**62], 2**62),
        "day": ([date(2024, 3, 1)], "2024-03-01"),
        "at": ([datetime(2024, 3, 1, 9, tzinfo=UTC)], "2024-03-01T09:00:00+00:00"),
        "fine": (pyarrow.array([1], pyarrow.timestamp("ns")), "1970-01-01 00:00:00.000000001"),
        "took": ([timedelta(minutes=2)], 120),
        "price": ([Decimal("3.50")], "3.50"),
        "share": (pyarrow.array([0.1], pyarrow.float32()), 0.1),
        "none": ([float("nan")], None),
        "blob": ([b"\xff"], "/w=="),
        "nested": ([{"on": [date(2024, 3, 1)]}], {"on": ["2024-03-01"]}),
        "text": (pyarrow.array(["Mara sold the boat."]).dictionary_encode(), "Mara sold the boat."),
    }
    (record,) = read({name: stored for name, (stored, _) in columns.items()})
    assert json.loads(json.dumps(record)) == {name: value for name, (_, value) in columns.items()}
    assert read({"id": [1, 2, 3], "body": [None, b"\xff", b"Ivo"]}, "body") == [
        {"id": 1, "text": ""},
        "2: character 1 is not UTF-8; save as UTF-8",
        {"id": 3, "text": "Ivo"},
    ]


def test_without_pyarrow_the_error_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"fsrl_plugins\[parquet\]"):
        read("", name="in.parquet")


def test_a_piped_row_is_given_as_it_arrives(monkeypatch):
    def arriving(*_, **__):
        yield from enumerate(["id,body\n", "1,Ivo ran.\n"], start=1)
        raise AssertionError("it waited for the next row")

    monkeypatch.setattr("fsrl_plugins.formats.requests.numbered_lines", arriving)
    requests = read_requests("-", None, read_ahead=False, column="body")
    assert next(iter(requests)) == (2, {"id": "1", "text": "Ivo ran."})


def rows_of(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t1", "\r1", " =1", "＝1", "-5\n"]
)
def test_no_cell_is_a_formula(text):
    (row,) = rows_of("".join(csv_lines([{"text": text, text: text, "frames": []}], [text], False)))
    assert (row["sentence"], row[f"'{text}"]) == (f"'{text}", f"'{text}")


@pytest.mark.parametrize("text", ["-5", "+3.50", "-1,200.5", "007", "a\rb", 'é,"\n', "a=1"])
def test_any_other_cell_is_as_written(text):
    (row,) = rows_of("".join(csv_lines([{"text": text, "frames": []}], [], False)))
    assert row["sentence"] == text


@pytest.mark.parametrize("text", ["a;=1", "a\t=1"])
def test_a_cell_with_another_separator_is_quoted(text):
    _, row = csv_lines([{"text": text, "frames": []}], [], False)
    assert row.startswith(f'0,"{text}",0,')


def test_a_table_in_gives_a_table_out_with_every_row(tmp_path, frame_parser_archive):
    content = 'id;role;body\n007;agent;Mara sold the boat.\n8;x;"a"b\n9;user;\n'
    (path := tmp_path / "in.csv").write_text(content)
    result = allennlp("predict", frame_parser_archive, path, "--output-format", "csv")
    shown = "record", "id", "input_role", "sentence", "frame", "role", "text", "core"
    assert [[row[key] for key in shown] + [row["error"][:9]] for row in rows_of(result.stdout)] == [
        ["0", "007", "agent", "Mara sold the boat.", "Commerce_sell", "Seller", "Mara", "true", ""],
        [
            "0",
            "007",
            "agent",
            "Mara sold the boat.",
            "Commerce_sell",
            "Goods",
            "the boat",
            "true",
            "",
        ],
        ["1", "", "", "", "", "", "", "", "line 3: a"],
        ["2", "9", "user", "", "", "", "", "", ""],
    ]
    assert "in.csv:3: a quoted cell" in result.error
    flags = "--column", "body", "--output-format", "csv"
    piped = allennlp("predict", frame_parser_archive, "-", *flags, stdin=content.encode())
    assert piped.stdout == result.stdout


def test_a_key_that_comes_late_in_json_lines_is_kept(frame_parser_archive):
    lines = b'{"id": 1, "text": ""}\n{"late": [true], "text": ""}\n'
    flags = "--output-format", "csv", "--batch-size", 1
    rows = rows_of(allennlp("predict", frame_parser_archive, "-", *flags, stdin=lines).stdout)
    assert [(row["id"], row["other_keys"]) for row in rows] == [("1", ""), ("", '{"late": [true]}')]
