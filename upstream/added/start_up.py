"""Sets up the process of an `allennlp` command. A program that imports AllenNLP gets none of it."""

import atexit
import gc
import logging
import math
import os
from pathlib import Path
from typing import Optional

CGROUP = Path("/sys/fs/cgroup")
# How long an idle thread spins before it sleeps, in GNU's OpenMP and in LLVM's or Intel's. By
# default it is milliseconds, which it takes from the threads that another command is waiting for.
BRIEF_SPINNING = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}


def before_imports() -> None:
    """Torch reads the variables once, as it loads."""
    os.environ.update(thread_variables(set(os.environ)))
    # The libraries make millions of objects as they load, which the collector would walk often.
    gc.disable()
    # Replacing a subcommand is logged, which would open the output of every command.
    for name in ("registrable", "plugins"):
        logging.getLogger(f"allennlp.common.{name}").setLevel(logging.WARNING)


def after_imports() -> None:
    if not gc.isenabled():
        gc.freeze()
        # A model and a window of parses add many objects, which a full collection walks.
        gc.set_threshold(2000, 10, 100)
        gc.enable()
        atexit.register(_unfreeze_for_nanobind)


def _unfreeze_for_nanobind() -> None:
    """Its extensions, such as triton, report frozen objects as leaks. Freeing them takes 0.5 s."""
    if any(kind.__module__ == "nanobind" for kind in type.__subclasses__(type)):
        gc.unfreeze()


def thread_variables(already_set: set[str], cgroup: Path = CGROUP) -> dict[str, str]:
    variables: dict[str, str] = {}
    if not already_set & {"OMP_WAIT_POLICY", *BRIEF_SPINNING}:
        variables |= BRIEF_SPINNING
    limit = _cpu_limit(cgroup)
    if limit is not None and not already_set & {"OMP_NUM_THREADS", "MKL_NUM_THREADS"}:
        variables["OMP_NUM_THREADS"] = str(limit)
    return variables


def _cpu_limit(cgroup: Path) -> Optional[int]:
    """A container's quota in cores, if it is fewer than the cores that torch can see."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
        except (OSError, ValueError):  # The other version of cgroups, or a quota of "max".
            continue
        if quota > 0 and (cores := math.ceil(quota / period)) < len(os.sched_getaffinity(0)):
            return cores
    return None
