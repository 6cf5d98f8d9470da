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
from collections import defaultdict
from pathlib import Path

import torch
from more_itertools import divide
from torch.overrides import TorchFunctionMode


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


def start(folder: Path, **options) -> subprocess.Popen:
    command = [sys.executable, "-P", __file__, "--answer", json.dumps(options)]
    variables = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=variables)


def ask(worker: subprocess.Popen, measure: str, texts: list[str]) -> float:
    print(json.dumps([measure, texts]), file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def main() -> None:
    from benchmarks.common import ROOT, add_device, report, report_hardware

    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("earlier", type=Path)
    arguments.add_argument("--turns", type=int, default=4, help="for each measure")
    add_device(arguments)
    args = arguments.parse_args()
    report_hardware(args.cuda_device)
    device = {"cuda_device": args.cuda_device}
    workers = {
        "The earlier release": start(args.earlier, **device),
        "frames-en": start(ROOT, **device),
        "Both layers": start(ROOT, tasks=["frames", "propbank"], **device),
    }
    # No sentence is parsed twice, and the first turn only warms up.
    texts = args.text.read_text(encoding="utf-8").splitlines()
    measures = ["warm-up"] + ["speed"] * args.turns + ["host"] * args.turns
    seconds, counts = defaultdict(float), defaultdict(int)
    for measure, some in zip(measures, map(list, divide(len(measures), texts)), strict=True):
        counts[measure] += len(some)
        for name, worker in workers.items():
            seconds[name, measure] += ask(worker, measure, some)
    for name, worker in workers.items():
        worker.communicate()
        speed, host = (seconds[name, measure] for measure in ("speed", "host"))
        report(name, counts["speed"] / speed, "sentences/s")
        report(
            "  against the earlier release", seconds["The earlier release", "speed"] / speed, "x"
        )
        report("  outside torch, for a sentence", 1e6 * host / counts["host"], "µs")
        report("  against the earlier release", host / seconds["The earlier release", "host"], "x")


if __name__ == "__main__":
    answer(json.loads(sys.argv[2])) if sys.argv[1:2] == ["--answer"] else main()
