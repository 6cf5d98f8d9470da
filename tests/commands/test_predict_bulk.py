import json
import os
import subprocess
import sys

import pytest
from pyarrow import parquet

from fsrl_plugins.bulk.job import Worker
from tests.support import allennlp, write_lines

# Every process of the job loads this first. It stops and notes any call beyond loopback.
LOOPBACK_ONLY = """
import os, sys

def audit(event, arguments):
    address = arguments[1] if event == "socket.connect" else arguments
    if event in ("socket.connect", "socket.getaddrinfo") and isinstance(address, tuple):
        if address[0] not in ("127.0.0.1", "::1", "localhost", None):
            with open(os.path.join(os.path.dirname(__file__), "calls"), "a") as notes:
                print(address, file=notes)
            raise OSError("not loopback")

sys.addaudithook(audit)
"""
# The first worker to write a line is killed.
KILL_ONCE = """
import os, pathlib, signal
from fsrl_plugins.formats import jsonl

mark, dump_line = pathlib.Path(__file__).with_name("killed"), jsonl.dump_line

def dump_or_die(record):
    if not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return dump_line(record)

jsonl.dump_line = dump_or_die
"""


def test_it_survives_a_kill_matches_predict_and_skips_what_is_done(
    tmp_path, frame_parser_archive, crf_archive
):
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    (tmp_path / "kill_once.py").write_text(KILL_ONCE)
    inputs, outputs = tmp_path / "in", tmp_path / "in/out"
    files = {inputs / "a/notes.txt": "Mara sold the boat.\n", inputs / "b/notes.txt": "Ivo ran.\n"}
    for path, text in files.items():
        path.parent.mkdir(parents=True)
        path.write_text(text * 3)
    arguments = [inputs, "--output-dir", outputs, "--workers", "1"]
    command = ["-m", "allennlp", "predict-bulk", frame_parser_archive, *arguments]
    done = subprocess.run(
        [sys.executable, *command, "--include-package", "kill_once"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert (tmp_path / "killed").exists()
    assert not (tmp_path / "calls").exists()
    written = {path: path.stat().st_mtime_ns for path in outputs.iterdir() if path.name != ".model"}
    assert sorted(path.read_text() for path in written) == sorted(
        allennlp("predict", frame_parser_archive, path).stdout for path in files
    )
    assert allennlp("predict-bulk", frame_parser_archive, *arguments).error is None
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert "another model" in allennlp("predict-bulk", crf_archive, *arguments).error


def test_parquet_holds_the_same_parses_and_errors(tmp_path, frame_parser_archive):
    path = write_lines(tmp_path / "in.jsonl", {"id": 7, "sentence": "Mara sold the boat."}, {})
    task = {"input": str(path), "output": str(tmp_path / "out.parquet")}
    assert "in.jsonl:2: needs" in Worker(str(frame_parser_archive), [])(task)["error"]
    good, bad = parquet.read_table(task["output"]).to_pylist()
    wanted, failure = allennlp("predict", frame_parser_archive, path).lines
    assert good["frames"][0]["target"].pop("pieces") is None
    assert {"sentence": good["text"], "frames": good["frames"]} | json.loads(
        good["other_keys"]
    ) == wanted
    assert {"line": bad["line"], "error": bad["error"]} == failure


@pytest.mark.parametrize("name", ["missing.txt", "."])
def test_it_needs_input_outside_the_output_folder(tmp_path, name):
    (tmp_path / "notes.txt").write_text("Ivo ran.")
    result = allennlp("predict-bulk", "frames-en", tmp_path / name, "--output-dir", tmp_path)
    assert "has no input file" in result.error
