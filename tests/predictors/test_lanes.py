import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import torch

from fsrl_plugins import load
from fsrl_plugins.predictors.lanes import lanes
from tests.support import FRAMENET

AFTER_THE_MAIN_THREAD = """
import threading, torch
from fsrl_plugins.predictors.lanes import lanes

def work():
    with lanes(on_cpu=True) as run:
        threading.main_thread().join()
        print(*run(abs, [-1, -2]))

torch.set_num_threads(2)
threading.Thread(target=work).start()
"""


def test_a_thread_that_outlives_the_main_one_still_gets_its_results():
    assert subprocess.check_output([sys.executable, "-c", AFTER_THE_MAIN_THREAD]) == b"1 2\n"


def test_lanes_share_the_threads_and_leave_other_threads_theirs(two_threads):
    both = Barrier(2, timeout=60)  # Or the second lane might still be starting below.

    def threads(_):
        both.wait()
        return torch.get_num_threads()

    with lanes(on_cpu=True) as run:
        assert list(run(threads, range(4))) == [1] * 4
        with ThreadPoolExecutor(1) as meanwhile:
            assert meanwhile.submit(torch.get_num_threads).result() == 2
    assert torch.get_num_threads() == 2


@pytest.mark.parametrize("archive", ["crf_archive", "frame_parser_archive"])
def test_lanes_change_no_result(request, archive):
    predictor = load(request.getfixturevalue(archive), batch_size=2)
    alone = list(predictor.predict_corpus(f"{FRAMENET}#train"))
    request.getfixturevalue("two_threads")
    assert list(predictor.predict_corpus(f"{FRAMENET}#train")) == alone
