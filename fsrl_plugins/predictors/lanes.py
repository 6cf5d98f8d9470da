"""
Runs two batches at once on a CPU, each with half of torch's threads. Small operations gain little
from more threads, and Python none, so two half-width lanes finish sooner than one wide one.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import Any

import torch

LANES = 2

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

_IMPORTED_IN = os.getpid()


@contextmanager
def lanes(on_cpu: bool) -> Iterator[Map]:
    """Gives a `map` that starts its work at once, where that pays."""
    threads = usable_threads()
    if not on_cpu or threads < LANES:
        yield map
        return
    pool = lane_pool(threads)

    def run(work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        try:
            return (pool.map if len(items) > 1 else map)(work, items)
        except RuntimeError:  # A pool takes no work once the program's main thread has ended.
            return map(work, items)

    try:
        yield run
    finally:
        pool.shutdown(cancel_futures=True)


def lane_pool(threads: int) -> ThreadPoolExecutor:
    """The lanes, which share so many of torch's threads."""
    return ThreadPoolExecutor(LANES, initializer=_narrow, initargs=(threads,))


def usable_threads() -> int:
    """A fork keeps to one: OpenMP would wait for ever for threads that stayed in the parent."""
    if os.getpid() != _IMPORTED_IN and torch.get_num_threads() > 1:
        torch.set_num_threads(1)
    return torch.get_num_threads()


def _narrow(threads: int) -> None:
    torch.get_num_threads()  # Or torch would set this thread's count again on its first operation.
    torch.set_num_threads(max(threads // LANES, 1))
    # The count is each thread's own, but new threads start from the last one that was set.
    restorer = Thread(target=torch.set_num_threads, args=(threads,))
    restorer.start()
    restorer.join()
