"""
The shipped model against an earlier release, in turns: `python -m benchmarks.releases TEXT FOLDER`.
TEXT has a sentence on each line. FOLDER holds that release: `pip install --no-deps --target`.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import torch
from more_itertools import divide
from torch.overrides import TorchFunctionMode

# What each measure runs beside `frames-en`.
MEASURES = {
    "speed": {"Both layers": {"tasks": ["frames", "propbank"]}},
    "host": {"The same in a large GPU's batches": {"batch_scale": 32}},
}
# As a GPU's allocator does. Giving a tensor's pages back to the system would count as host time.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}


class Stopwatch(TorchFunctionMode):
    """Adds up the time that this thread spends inside torch."""

    inside, calls = 0.0, 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        start = time.thread_time()
        result = function(*args, **kwargs or {})
        self.inside += time.thread_time() - start
        self.calls += 1
        return result


def outside_torch(work) -> tuple[float, int]:
    start = time.thread_time()
    with Stopwatch() as watch:
        work()
    return time.thread_time() - start - watch.inside, watch.calls


def host_seconds(work) -> float:
    """On one thread, so that no lane runs unwatched, and less what the watching costs."""
    threads, tensor = torch.get_num_threads(), torch.zeros(1)
    torch.set_num_threads(1)
    idle, idle_calls = outside_torch(lambda: [tensor.dim() for _ in range(10_000)])
    seconds, calls = outside_torch(work)
    torch.set_num_threads(threads)
    return seconds - calls * idle / idle_calls


def answer(options: dict) -> None:
    """Times each request on standard input, with whichever release is on the path."""
    import fsrl_plugins

    if scale := options.pop("batch_scale", None):
        for module in ("predictors.frames", "modules.one_pass.head"):
            patch(f"fsrl_plugins.{module}.batch_scale", lambda _: scale).start()
    parser = fsrl_plugins.load("frames-en", **options)
    for measure, texts in map(json.loads, sys.stdin):

        def work(texts=texts):
            for parse in parser.stream({"sentence": text} for text in texts):
                parser.dump_line(parse)

        if measure == "host":
            print(host_seconds(work), flush=True)
        else:
            start = time.perf_counter()
            work()
            print(time.perf_counter() - start, flush=True)


def start(folder: Path, variables: dict[str, str], **options) -> subprocess.Popen:
    command = [sys.executable, "-P", __file__, "--answer", json.dumps(options)]
    variables = os.environ | variables | {"PYTHONPATH": str(folder)}
    return subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=variables)


def ask(worker: subprocess.Popen, measure: str, texts: list[str]) -> float:
    print(json.dumps([measure, texts]), file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def in_turns(workers: list[subprocess.Popen], measure: str, parts: list[list[str]]) -> list[float]:
    """Each worker's seconds for a sentence. The first part only warms them up."""
    _, *turns = ([ask(worker, measure, texts) for worker in workers] for texts in parts)
    for worker in workers:
        worker.communicate()
    return [sum(own) / sum(map(len, parts[1:])) for own in zip(*turns, strict=True)]


def main() -> None:
    from benchmarks.common import ROOT, add_device, report, report_hardware

    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("earlier", type=Path)
    arguments.add_argument("--turns", type=int, default=4)
    arguments.add_argument("--measures", choices=MEASURES, nargs="+", default=MEASURES)
    add_device(arguments)
    args = arguments.parse_args()
    report_hardware(device := args.cuda_device)
    texts = args.text.read_text(encoding="utf-8").splitlines()
    parts = list(map(list, divide(1 + args.turns, texts)))
    for measure in args.measures:
        variables = _KEEP_FREED_MEMORY if measure == "host" else {}
        settings = {"frames-en": {}} | MEASURES[measure]
        workers = [start(args.earlier, variables, cuda_device=device)]
        workers += [start(ROOT, variables, cuda_device=device, **own) for own in settings.values()]
        earlier, *times = in_turns(workers, measure, parts)
        for name, own in zip(["The earlier release", *settings], [earlier, *times], strict=True):
            if measure == "speed":
                report(f"{name}: {1 / own:,.0f} sentences a second", earlier / own, "x")
            else:
                report(f"{name}: {1e6 * own:,.0f} µs outside torch", own / earlier, "x")


if __name__ == "__main__":
    answer(json.loads(sys.argv[2])) if sys.argv[1:2] == ["--answer"] else main()
