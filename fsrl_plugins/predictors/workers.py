"""
Shares a long job out among processes that each hold a copy of the model. One process's Python can
keep neither a GPU nor many cores busy.
"""

import multiprocessing
import os
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, Optional, TypeVar

import torch

T = TypeVar("T")

# A worker takes seconds to start, which a shorter job would not win back.
SECONDS_ALONE = 5.0
MOST_WORKERS = 8

_work: Callable[[Any], Any]


def default_workers(on_cpu: bool) -> int:
    """On a CPU, two threads make a worker, and two cores do best with none."""
    count = min(torch.get_num_threads() // (2 if on_cpu else 1), MOST_WORKERS)
    return count if count > 1 else 0


def worker_count(asked: Optional[int], on_cpu: bool) -> int:
    return default_workers(on_cpu) if asked is None else max(asked, 0)


def map_in_workers(work: Callable[[Any], T], parts: Iterable[Any], count: int) -> Iterator[T]:
    """`map`, in order. This process does the work until the job proves long and a worker is up."""
    parts, start = iter(parts), time.monotonic()
    for part in parts:
        yield work(part)
        if time.monotonic() - start >= SECONDS_ALONE:
            break
    else:
        return
    with _pool(work, count) as pool:
        starting = [pool.submit(int) for _ in range(count)]
        waiting: deque[Future[T]] = deque()
        for part in parts:
            if not any(each.done() for each in starting):
                yield work(part)
                continue
            waiting.append(pool.submit(_do, part))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def _pool(work: Callable, count: int) -> Iterator[ProcessPoolExecutor]:
    with TemporaryDirectory() as folder:
        # Through a pipe, each worker in turn would hold this process up until it had started.
        (path := Path(folder, "work")).write_bytes(pickle.dumps(work))
        threads = max(torch.get_num_threads() // count, 1)
        # CUDA and OpenMP do not survive a fork.
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(count, context, _set_up, (path, threads))
        try:
            yield pool
        except BrokenProcessPool:
            cause = "a worker process died, perhaps for lack of memory; pass --workers 0"
            raise ChildProcessError(cause) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _set_up(path: Path, threads: int) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    Thread(target=_die_with_the_parent, daemon=True).start()
    torch.set_num_threads(threads)
    _work = pickle.loads(path.read_bytes())


def _die_with_the_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _do(part: Any) -> Any:
    return _work(part)
