"""
Runs two batches at once on a CPU, each with half of torch's threads. Small operations gain little
from more threads, and Python none, so two half-width lanes finish sooner than one wide one.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch

LANES = 2

Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]


@contextmanager
def lanes(on_cpu: bool) -> Iterator[Map]:
    """Gives a `map` that starts its work at once, where that pays."""
    threads = torch.get_num_threads()
    if not on_cpu or threads < LANES:
        yield map
        return
    pool = ThreadPoolExecutor(LANES, initializer=_narrow, initargs=(threads // LANES,))
    try:
        yield lambda work, items: (pool.map if len(items) > 1 else map)(work, items)
    finally:
        pool.shutdown(cancel_futures=True)
        # The count is each thread's own, but new threads start from the last one that was set.
        torch.set_num_threads(threads)


def _narrow(threads: int) -> None:
    torch.get_num_threads()  # Or torch would set this thread's count again on its first operation.
    torch.set_num_threads(threads)
