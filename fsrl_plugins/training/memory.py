import ctypes
import mmap
import platform
import threading
from pathlib import Path
from typing import Any

from allennlp.training.callbacks import TrainerCallback

_SECONDS_BETWEEN_LOOKS = 0.05
# A process that needs more than its ceiling would otherwise release all the time.
_GROWTH_BETWEEN_RELEASES = 1.1


@TrainerCallback.register("release_memory")
class ReleaseMemory(TrainerCallback):
    """
    Batches of ever-changing shapes leave holes in glibc's heap, which grow to gigabytes over an
    epoch. This hands them back. Using the pages again takes time, so a small process keeps them.

    Registered as a `TrainerCallback` with name "release_memory".

    # Parameters

    above_gigabytes : `float`, optional (default = `4.0`)
        A larger process releases them after each step.
    ceiling_gigabytes : `float`, optional (default = `7.0`)
        A larger one does so within a step too, since a single step can touch gigabytes of holes.
    """

    def __init__(
        self, serialization_dir: str, above_gigabytes: float = 4.0, ceiling_gigabytes: float = 7.0
    ) -> None:
        super().__init__(serialization_dir)
        self._limit, self._ceiling = above_gigabytes, ceiling_gigabytes
        self._libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
        self._in_use = 0.0
        self._ended = threading.Event()

    def on_start(self, trainer: Any = None, *args: Any, **kwargs: Any) -> None:
        if trainer is not None and trainer.cuda_device.type != "cpu":
            self._libc = None  # The tensors are not on the heap.
            return
        self._ended.clear()
        threading.Thread(target=self._watch, daemon=True).start()

    def on_batch(self, *args: Any, **kwargs: Any) -> None:
        self._release_above(self._limit)

    def on_end(self, *args: Any, **kwargs: Any) -> None:
        self._ended.set()

    def _watch(self) -> None:
        while not self._ended.wait(_SECONDS_BETWEEN_LOOKS):
            self._release_above(max(self._ceiling, self._in_use * _GROWTH_BETWEEN_RELEASES))

    def _release_above(self, gigabytes: float) -> None:
        if self._libc is not None and resident_gigabytes() > gigabytes:
            self._libc.malloc_trim(0)
            self._in_use = resident_gigabytes()


def resident_gigabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e9
