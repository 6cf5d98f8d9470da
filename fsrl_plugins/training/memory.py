import ctypes
import mmap
import platform
from pathlib import Path
from typing import Any

from allennlp.training.callbacks import TrainerCallback


@TrainerCallback.register("release_memory")
class ReleaseMemory(TrainerCallback):
    """
    Batches of ever-changing shapes leave holes in glibc's heap, which grow to gigabytes over an
    epoch. This hands them back. Using the pages again takes time, so a small process keeps them.

    Registered as a `TrainerCallback` with name "release_memory".

    # Parameters

    above_gigabytes : `float`, optional (default = `4.0`)
    """

    def __init__(self, serialization_dir: str, above_gigabytes: float = 4.0) -> None:
        super().__init__(serialization_dir)
        self._limit = above_gigabytes
        self._libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None

    def on_batch(self, *args: Any, **kwargs: Any) -> None:
        if self._libc is not None and resident_gigabytes() > self._limit:
            self._libc.malloc_trim(0)


def resident_gigabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e9
