"""Predicts for each line, row or sentence of a file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import tee
from typing import NamedTuple, Optional

from more_itertools import constrained_batches

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.jsonl import dump_line
from fsrl_plugins.formats.records import Record
from fsrl_plugins.formats.requests import Request, Requests, read_requests
from fsrl_plugins.formats.tables.spreadsheet import csv_lines
from fsrl_plugins.predictors.frame_filter import FrameFilter
from fsrl_plugins.predictors.frames import FramePredictor
from fsrl_plugins.predictors.workers import map_in_workers

# What a worker takes at a time: about eight batches, which is enough to sort by length.
_CHARACTERS_FOR_EACH_TOKEN_OF_A_BATCH = 48


@dataclass
class _Failures:
    count: int = 0
    first: Optional[Record] = None

    def add(self, more: "_Failures") -> None:
        self.count, self.first = self.count + more.count, self.first or more.first


class _Answerer(NamedTuple):
    """`csv_keys` is the user's own keys and whether they vary, or `None` for JSON Lines."""

    predictor: FramePredictor
    keep: Optional[FrameFilter]
    csv_keys: Optional[tuple[list[str], bool]] = None

    def records(self, requests: Iterable[Request], failures: _Failures) -> Iterator[Record]:
        numbers, records = tee(requests)
        results = self.predictor.stream(record for _, record in records)
        for result, (number, _) in zip(results, numbers, strict=True):
            if isinstance(result, InputError):
                failure = {"line": number, "error": str(result)}
                failures.add(_Failures(1, failure))
                yield failure
            else:
                yield self.kept(result)

    def kept(self, record: Record) -> Record:
        return record if self.keep is None else self.keep(record)

    def lines(self, records: Iterable[Record], first: int = 0) -> Iterator[str]:
        if self.csv_keys is None:
            return map(dump_line, records)
        return csv_lines(records, *self.csv_keys, first)

    def part(self, part: tuple[int, Iterable[Request]]) -> tuple[list[str], _Failures]:
        (first, requests), failures = part, _Failures()
        return list(self.lines(self.records(requests, failures), first)), failures


class FilePredictions:
    """The output records, with an error record for each bad line. They can be read once."""

    def __init__(
        self,
        predictor: FramePredictor,
        path: str,
        use_reader: bool = False,
        unit: Optional[str] = None,
        column: Optional[str] = None,
        keep: Optional[FrameFilter] = None,
    ) -> None:
        self._answerer, self._path, self._failures = _Answerer(predictor, keep), path, _Failures()
        kind = format_of(path)
        is_corpus = kind in (Format.FRAMENET, Format.CONLL, Format.PROPBANK)
        self._requests: Optional[Requests] = None
        if column is not None or not (is_corpus or (use_reader and kind is None)):
            self._requests = read_requests(path, kind, unit, predictor.reads_ahead, column)

    def __iter__(self) -> Iterator[Record]:
        if self._requests is None:
            return map(self._answerer.kept, self._answerer.predictor.predict_corpus(self._path))
        return self._answerer.records(self._requests, self._failures)

    def lines(self, as_csv: bool, workers: int = 0) -> Iterator[str]:
        answerer, requests = self._answerer, self._requests or Requests(iter(()))
        if as_csv:
            answerer = answerer._replace(csv_keys=(requests.other_keys, requests.keys_vary))
        if not (workers and self._requests is not None and answerer.predictor.reads_ahead):
            yield from answerer.lines(self)
            return
        size = _CHARACTERS_FOR_EACH_TOKEN_OF_A_BATCH * answerer.predictor.tokens_in_a_batch
        for lines, failures in map_in_workers(answerer.part, _parts(requests, size), workers):
            self._failures.add(failures)
            yield from lines

    @property
    def failure(self) -> Optional[InputError]:
        """The first of the errors so far, with their number."""
        if (first := self._failures.first) is None:
            return None
        cause = f"{first['error']} (lines with an error: {self._failures.count:,})"
        return InputError(cause, f"{self._path}:{first['line']}")


def _parts(requests: Iterable[Request], size: int) -> Iterator[tuple[int, Iterable[Request]]]:
    """Runs of about `size` characters, each with how many came before. There is at least one."""
    done = 0
    for part in constrained_batches(requests, size, get_len=lambda r: len(str(r)), strict=False):
        yield done, part
        done += len(part)
    if not done:
        yield 0, ()
