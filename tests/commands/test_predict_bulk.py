import hashlib
import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
from pyarrow import parquet

from fsrl_plugins.bulk import job
from fsrl_plugins.bulk.cluster import connected
from fsrl_plugins.bulk.job import Options, Worker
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
from fsrl_plugins.predictors import file_predictions

mark, dump_line = pathlib.Path(__file__).with_name("killed"), file_predictions.dump_line

def dump_or_die(record):
    if not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return dump_line(record)

file_predictions.dump_line = dump_or_die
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
    written = {path: path.stat().st_mtime_ns for path in outputs.iterdir() if path.name[0] != "."}
    assert sorted(path.read_text() for path in written) == sorted(
        allennlp("predict", frame_parser_archive, path).stdout for path in files
    )
    assert allennlp("predict-bulk", frame_parser_archive, *arguments).error is None
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert "another model" in allennlp("predict-bulk", crf_archive, *arguments).error


def test_parquet_holds_the_same_parses_and_errors(tmp_path, frame_parser_archive):
    path = write_lines(tmp_path / "in.jsonl", {"id": 7, "sentence": "Mara sold the boat."}, {})
    task = {"input": str(path), "output": str(tmp_path / "out.parquet")}
    assert "in.jsonl:2: needs" in Worker(str(frame_parser_archive), Options())(task)["error"]
    good, bad = parquet.read_table(task["output"]).to_pylist()
    wanted, failure = allennlp("predict", frame_parser_archive, path).lines
    frames = json.loads(json.dumps(good["frames"]), object_hook=without_nulls)
    assert {"sentence": good["text"], "frames": frames} | json.loads(good["other_keys"]) == wanted
    assert {"line": bad["line"], "error": bad["error"]} == failure


@pytest.mark.parametrize("name", ["missing.txt", "."])
def test_it_needs_input_outside_the_output_folder(tmp_path, name):
    (tmp_path / "notes.txt").write_text("Ivo ran.")
    result = allennlp("predict-bulk", "frames-en", tmp_path / name, "--output-dir", tmp_path)
    assert "has no input file" in result.error


def without_nulls(struct):
    return {key: value for key, value in struct.items() if value is not None}


@pytest.fixture
def ran(monkeypatch):
    """The jobs, which run in this process and not on Ray."""

    def run_here(jobs, arguments, *_):
        ran.extend(jobs)
        return [error for one in jobs if (error := Worker(*arguments)(one)["error"])]

    ran = []
    monkeypatch.setattr(job, "_run", run_here)
    return ran


def test_tables_and_filters_give_what_predict_does(tmp_path, ran, frame_parser_archive):
    (table := tmp_path / "a.csv").write_text("id;body\n007;Mara sold the boat. Ivo ate the soup.\n")
    (tmp_path / "b.csv").write_text("id,note\n1,Ivo ran.\n")
    flags = ["--column", "body", "--output-format", "csv", "--frames", "Commerce_sell"]
    files = table, tmp_path / "b.csv"
    command = "predict-bulk", frame_parser_archive, *files, "--output-dir", tmp_path / "out", *flags
    assert "did you mean 'Giving'" in allennlp(*command, "--frames", "Givin").error
    assert "b.csv: has no column 'body'" in allennlp(*command).error
    (output,) = tmp_path.glob("out/*.csv")
    assert output.read_text() == allennlp("predict", frame_parser_archive, table, *flags).stdout
    for other in (["--column", "id"], ["--verbs-only"], ["--min-score", 0.5], ["--frames=Giving"]):
        assert "another model or setting" in allennlp(*command, *other).error


def test_a_folder_of_release_0_4_resumes(tmp_path, ran, frame_parser_archive):
    path = write_lines(tmp_path / "in.txt", "Ivo ran.")
    (folder := tmp_path / "out").mkdir()
    digest = hashlib.sha256(frame_parser_archive.read_bytes()).hexdigest()
    (folder / ".model").write_text(f"{digest}frames line")
    flags = "--output-dir", folder, "--tasks", "frames", "--unit", "line"
    assert (allennlp("predict-bulk", frame_parser_archive, path, *flags).error, len(ran)) == (
        None,
        1,
    )


def test_a_rerun_goes_by_content_and_remembers_bad_lines(tmp_path, ran, frame_parser_archive):
    path = write_lines(tmp_path / "in.jsonl", {"text": "Ivo ran."}, {})
    command = "predict-bulk", frame_parser_archive, path, "--output-dir", tmp_path / "out"
    first, again = allennlp(*command), allennlp(*command)
    assert (first, len(ran)) == (again, 1)
    assert "in.jsonl:2: needs" in again.error
    os.utime(write_lines(path, {"text": "Mara ran."}), (0, 0))
    assert allennlp(*command).error is None
    assert "Mara ran." in next(tmp_path.glob("out/*.jsonl")).read_text()
    assert "another model or setting" in allennlp(*command, "--unit", "file").error


def test_a_local_ray_gets_torchs_gpus_and_a_private_home_on_windows_too(monkeypatch):
    def init(address, **options):
        homes = {os.environ[name] for name in ("HOME", "USERPROFILE")}
        seen.append((options["num_gpus"], [os.listdir(home) for home in homes]))

    seen = []
    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(init=init, shutdown=lambda: None))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with connected(None):
        assert seen == [(0, [["ray_bootstrap_config.yaml"]])]
