import os
import time

import pytest

from fsrl_plugins import load
from fsrl_plugins.predictors import file_predictions, workers
from fsrl_plugins.predictors.file_predictions import FilePredictions
from tests.support import FIXTURES, write_lines

BOTH = FIXTURES / "archives/one_pass-format-2.tar.gz"


@pytest.mark.parametrize("as_csv", [False, True])
@pytest.mark.parametrize("count", [0, 30])
def test_parts_join_to_the_output_of_one_process(tmp_path, monkeypatch, as_csv, count):
    records = [{"id": n, "sentence": "Mara sold the boat." if n % 7 else 7} for n in range(count)]
    path, parser = str(write_lines(tmp_path / "in.jsonl", *records)), load(BOTH)
    monkeypatch.setattr(file_predictions, "_CHARACTERS_FOR_EACH_TOKEN_OF_A_BATCH", 0.2)
    monkeypatch.setattr(file_predictions, "map_in_workers", lambda work, parts, _: map(work, parts))
    alone, shared = FilePredictions(parser, path), FilePredictions(parser, path)
    assert list(shared.lines(as_csv, workers=2)) == list(alone.lines(as_csv))
    assert str(shared.failure) == str(alone.failure)


class Work:
    def __init__(self):
        self.parser, self.parent = load(BOTH), os.getpid()

    def __call__(self, part):
        if part == "die":
            os._exit(1)
        is_here = os.getpid() == self.parent
        time.sleep(0.05 * is_here)
        return part, is_here, self.parser.parse("Mara sold the boat.")


def test_workers_take_over_in_order_and_a_death_is_one_line(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_ALONE", 0)
    results = []

    def parts():
        while sum(not is_here for _, is_here, _ in results) < 3:
            yield next(numbers)
        yield "die"

    numbers = iter(range(10**6))
    with pytest.raises(ChildProcessError, match="pass --workers 0"):
        for result in workers.map_in_workers(Work(), parts(), 1):
            results.append(result)
    assert [part for part, *_ in results] == list(range(len(results)))
    assert results[0][1:] == (True, results[-1][2])
