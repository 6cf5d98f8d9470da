import platform

import pytest

from fsrl_plugins.training.memory import ReleaseMemory, resident_gigabytes


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has this heap")
def test_holes_in_the_heap_are_handed_back_once_the_process_is_large():
    blocks = [b"x" * (100_000 + size) for size in range(4000)]
    del blocks[::2]
    before = resident_gigabytes()
    ReleaseMemory("", above_gigabytes=1000).on_batch()
    assert resident_gigabytes() > before - 0.05
    ReleaseMemory("", above_gigabytes=0).on_batch()
    assert resident_gigabytes() < before - 0.15
