"""Builds what a config names, and times it."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params
from allennlp.data import Instance, allennlp_collate

ROOT = Path(__file__).resolve().parents[1]
# A child's peak starts at its parent's, so a small process stands between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def config(name: str, **overrides: Any) -> Params:
    return Params.from_file(ROOT / "training_configs" / f"{name}.jsonnet", overrides)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The quickest of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def collate(instances: list[Instance], batches: Iterable[Iterable[int]]) -> list[dict]:
    return [allennlp_collate([instances[index] for index in batch]) for batch in batches]


def train_on(model: torch.nn.Module, optimizer: torch.optim.Optimizer, steps: Iterable) -> None:
    """Each step is a group of batches."""
    model.train()
    for group in steps:
        optimizer.zero_grad()
        for batch in group:
            model(**batch)["loss"].backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimizer.step()


def run_python(*arguments: object, **variables: str) -> tuple[float, float]:
    """The seconds and peak gigabytes of a new process."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _PEAK, sys.executable, *map(str, arguments)]
    peak = subprocess.check_output(command, stderr=subprocess.DEVNULL, env=os.environ | variables)
    return time.perf_counter() - start, int(peak) * 1024 / 1e9


def report(name: str, value: float, unit: str = "") -> None:
    print(f"{name:<66}{value:>10,.2f} {unit}", flush=True)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cuda-device", type=int, default=-1, help="a GPU's id, or -1 for the CPU")


def report_hardware(cuda_device: int = -1) -> None:
    name = torch.cpu.get_capabilities().get("cpu_name")
    gpu = f", {torch.cuda.get_device_name(cuda_device)}" if cuda_device >= 0 else ""
    print(f"{name}, {torch.get_num_threads()} threads{gpu}, torch {torch.__version__}")
