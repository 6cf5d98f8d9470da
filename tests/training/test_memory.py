import platform
from unittest.mock import Mock

import pytest

from fsrl_plugins.training import memory
from fsrl_plugins.training.memory import ReleaseMemory, resident_gigabytes

pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's heap")


def test_holes_in_the_heap_are_handed_back_once_the_process_is_large():
    blocks = [b"x" * (100_000 + size) for size in range(4000)]
    del blocks[::2]
    before = resident_gigabytes()
    ReleaseMemory("", above_gigabytes=1000).on_batch()
    assert resident_gigabytes() > before - 0.05
    ReleaseMemory("", above_gigabytes=0).on_batch()
    assert resident_gigabytes() < before - 0.15


def test_a_large_process_releases_again_only_after_it_has_grown(monkeypatch):
    callback, released = ReleaseMemory(""), []
    callback._libc = Mock(malloc_trim=lambda _: released.append(size))
    for size in (3.9, 5.0, 4.8, 4.9, 5.2, 5.4, 2.0, 3.9, 4.1):
        monkeypatch.setattr(memory, "resident_gigabytes", Mock(return_value=size))
        callback.on_batch()
    assert released == [5.0, 5.4, 4.1]
