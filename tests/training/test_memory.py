import platform
import threading
import time

import pytest

from fsrl_plugins.training.memory import ReleaseMemory, resident_gigabytes

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's heap")


@pytest.fixture
def before():
    """The size of the process, once its heap has 0.2 GB of holes."""
    blocks = [b"x" * (100_000 + size) for size in range(4000)]
    del blocks[::2]
    yield resident_gigabytes()


def test_holes_in_the_heap_are_handed_back_once_the_process_is_large(before):
    ReleaseMemory("", above_gigabytes=1000).on_batch()
    assert resident_gigabytes() > before - 0.05
    ReleaseMemory("", above_gigabytes=0).on_batch()
    assert resident_gigabytes() < before - 0.15


def test_a_process_above_its_ceiling_hands_them_back_within_a_step(before):
    release, others = ReleaseMemory("", ceiling_gigabytes=0), set(threading.enumerate())
    release.on_start()
    (watcher,) = set(threading.enumerate()) - others
    deadline = time.monotonic() + 30
    while resident_gigabytes() > before - 0.15 and time.monotonic() < deadline:
        time.sleep(0.01)
    release.on_end()
    watcher.join(30)
    assert resident_gigabytes() < before - 0.15
    assert not watcher.is_alive()
