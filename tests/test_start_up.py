"""What importing, loading and our commands do to their process."""

import json
import os
import subprocess
import sys
from typing import Optional

import pytest
from allennlp.on_demand import OnDemand
from allennlp.start_up import BRIEF_SPINNING, thread_variables

from tests.support import ROOT

HOST = """
import gc, json, logging, multiprocessing, os, signal, sys, warnings
import spacy, torch, tqdm

def state():
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return {
        "environment": dict(os.environ),
        "logger class": logging.getLoggerClass().__name__,
        "loggers": sorted(
            repr((each.name, each.level, each.handlers, each.filters))
            for each in loggers
            if isinstance(each, logging.Logger) and (each.level or each.handlers or each.filters)
        ),
        "warnings": list(map(repr, warnings.filters)),
        "process": [sys.path[:], gc.isenabled(), gc.get_freeze_count(), tqdm.tqdm.monitor_interval],
        "start method": multiprocessing.get_start_method(allow_none=True),
        "signal": repr(signal.getsignal(signal.SIGTERM)),
    }

before = state()
import fsrl_plugins
frames = fsrl_plugins.load("frames-en").parse("Mara sold the boat.")["frames"]
after, modules = state(), list(sys.modules)
from allennlp.models import Model
print(json.dumps([before, after, frames[0]["frame"], modules, Model.by_name("srl_bert").__name__]))
"""

COMMAND = """
import atexit, gc, json, os, sys
seen = {}

def watch(event, arguments):
    if event == "import" and arguments[0] == "torch":
        seen.setdefault("variables", dict(os.environ))

sys.addaudithook(watch)
# The first to be registered runs last.
atexit.register(lambda: print(json.dumps(seen | {"frozen": gc.get_freeze_count()})))
import allennlp.__main__, allennlp.start_up
allennlp.start_up.before_imports()
import allennlp.commands
seen["modules"] = list(sys.modules)
allennlp.__main__.run()
"""


def run(code, *arguments):
    """In an environment that no command of this process has touched."""
    kept = ("PATH", "PYTHONPATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES")
    variables = {name: os.environ[name] for name in kept if name in os.environ}
    output = subprocess.check_output([sys.executable, "-c", code, *arguments], env=variables)
    return json.loads(output.splitlines()[-1])


def test_a_library_call_leaves_its_program_as_it_was():
    before, after, frame, modules, found_later = run(HOST)
    assert after == before
    assert frame == "Commerce_sell"
    assert not {"allennlp_models", "cached_path", "nltk", "pandas", "ray"} & set(modules)
    assert found_later == "SrlBert"


def test_a_command_frees_everything_at_exit_where_nanobind_would_report_leaks(tmp_path):
    nanobind = "meta = type('nb_meta', (type,), {'__module__': 'nanobind'})"
    assert run(nanobind + COMMAND, "examples", tmp_path)["frozen"] == 0


def test_a_command_sets_up_its_process_and_imports_no_slow_library(tmp_path):
    seen = run(COMMAND, "examples", tmp_path)
    assert BRIEF_SPINNING.items() <= seen["variables"].items()
    assert seen["frozen"] > 0
    deferred = (ROOT / "upstream/deferred.txt").read_text().splitlines()
    assert not {*deferred, "boto3", "huggingface_hub", "torch._dynamo"} & set(seen["modules"])


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, None),
        ({"cpu.max": "max 100000\n"}, None),
        ({"cpu.max": "150000 100000\n"}, "2"),
        ({"cpu.max": "10000 100000\n"}, "1"),
        ({"cpu.max": "800000 100000\n"}, None),
        ({"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}, "3"),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, None),
    ],
)
def test_threads_follow_a_containers_limit_unless_the_user_chose(
    tmp_path, monkeypatch, files, threads
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert thread_variables(set(), tmp_path).get("OMP_NUM_THREADS") == threads
    assert thread_variables({"OMP_NUM_THREADS", "OMP_WAIT_POLICY"}, tmp_path) == {}


def test_a_name_on_demand_is_imported_only_by_its_use():
    missing = OnDemand("no_such_library.Name")
    assert Optional[missing].__args__[0] is missing
    assert isinstance(1, (int, missing))
    with pytest.raises(ModuleNotFoundError, match="no_such_library"):
        missing()

    counter = OnDemand("collections.Counter")
    assert isinstance(counter("aa"), counter)
    assert not isinstance({}, counter)
    assert OnDemand("math").pi == pytest.approx(3.14159, 1e-5)
    assert OnDemand("string.digits")[3] == "3"

    class Tally(counter):
        pass

    assert Tally("aa")["a"] == 2
