import gzip
import json
import os
import subprocess
import sys

import pytest

from tests.support import FIXTURES, FRAMENET, allennlp

INPUT = FIXTURES / "input.jsonl"
GOOD = INPUT.read_bytes().splitlines()[0]


def test_a_real_process_prints_utf8_results_alone_in_any_locale(crf_archive):
    command = [sys.executable, "-m", "allennlp", "predict", crf_archive, "-"]
    variables = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    line = GOOD.replace(b"Mara", "Zoë!".encode())
    done = subprocess.run(command, input=line + b"\n{", capture_output=True, env=variables)
    good, bad = map(json.loads, done.stdout.splitlines())
    assert (good["sentence"], bad["line"], done.returncode) == ("Zoë! sold the boat.", 2, 1)
    assert done.stderr.decode().splitlines()[-1].startswith("error: -:2: not JSON")
    assert b"Traceback" not in done.stderr


def test_a_bad_line_costs_that_line_alone(tmp_path, crf_archive):
    bad = [b"not json", b"[1]", b'{"sentence": "\xff"}', GOOD.replace(b"sell", b"x"), b"[" * 10**5]
    (tmp_path / "in.jsonl").write_bytes(b"\n".join([GOOD, *bad, GOOD]))
    output = tmp_path / "out.jsonl"
    result = allennlp("predict", crf_archive, tmp_path / "in.jsonl", "--output-file", output)
    assert [line.get("line") for line in result.lines] == [None, 2, 3, 4, 5, 6, None]
    assert result.lines[0] == result.lines[-1]
    assert "in.jsonl:2: not JSON" in result.error
    assert output.read_text() == result.stdout


@pytest.mark.parametrize("name", ["in.jsonl", "in.txt", "in", "in.jsonl.gz"])
def test_files_as_people_save_them(tmp_path, crf_archive, name):
    content = b"\xef\xbb\xbf\r\n" + INPUT.read_bytes().rstrip().replace(b"\n", b"\r\n\r\n")
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    assert allennlp("predict", crf_archive, tmp_path / name) == allennlp(
        "predict", crf_archive, INPUT
    )


def test_the_input_is_never_overwritten_and_a_failure_keeps_the_old_output(tmp_path, crf_archive):
    path = tmp_path / "in.jsonl"
    path.write_bytes(GOOD)
    (tmp_path / "link").symlink_to(path)
    for source, message in (
        (tmp_path / "link", "is also an input"),
        ("nowhere.jsonl", "No such file"),
    ):
        assert message in allennlp("predict", crf_archive, source, "--output-file", path).error
        assert path.read_bytes() == GOOD
    assert len(list(tmp_path.iterdir())) == 2


def test_allennlps_own_flags_keep_their_meaning(tmp_path, crf_archive):
    flags = [
        "--use-dataset-reader",
        "--batch-size",
        3,
        "--silent",
        "--include-package",
        "fsrl_plugins",
    ]
    output = tmp_path / "out.jsonl"
    assert allennlp("predict", crf_archive, f"{FRAMENET}#dev", "--output-file", output, *flags) == (
        "",
        None,
    )
    assert len(output.read_text().splitlines()) == 30


def test_conll_output_needs_conll_input(crf_archive):
    assert (
        "needs CoNLL input"
        in allennlp("predict", crf_archive, INPUT, "--output-format", "conll").error
    )


def test_piped_conll_is_not_taken_for_text(raw_text_archive):
    rows = (FIXTURES / "conll/up1.conllu").read_bytes()
    assert allennlp("predict", raw_text_archive, "-", stdin=rows) == (
        "",
        "error: -: this is a file of CoNLL, not text; name it and do not pipe it",
    )


def test_the_output_file_is_whole_though_nobody_reads_standard_output(tmp_path, crf_archive):
    command = [sys.executable, "-m", "allennlp", "predict", crf_archive, INPUT, "--output-file"]
    with subprocess.Popen([*command, tmp_path / "out"], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (process.returncode, len((tmp_path / "out").read_text().splitlines())) == (0, 3)
