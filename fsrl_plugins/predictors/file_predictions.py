"""Predicts for each line, row or sentence of a file."""

from collections.abc import Iterator
from itertools import tee
from typing import Any, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.records import Record
from fsrl_plugins.formats.requests import Requests, read_requests
from fsrl_plugins.formats.tables.spreadsheet import csv_lines
from fsrl_plugins.predictors.frame_filter import FrameFilter
from fsrl_plugins.predictors.frames import FramePredictor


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
        self._predictor, self._path, self._keep = predictor, path, keep
        self._first_failure: dict[str, Any] = {}
        self._failures = 0
        kind = format_of(path)
        is_corpus = kind in (Format.FRAMENET, Format.CONLL, Format.PROPBANK)
        self._requests: Optional[Requests] = None
        if column is not None or not (is_corpus or (use_reader and kind is None)):
            self._requests = read_requests(path, kind, unit, predictor.reads_ahead, column)

    def __iter__(self) -> Iterator[Record]:
        if self._requests is None:
            records = self._predictor.predict_corpus(self._path)
        else:
            records = self._answers(self._requests)
        return records if self._keep is None else map(self._keep, records)

    def as_csv(self) -> Iterator[str]:
        requests = self._requests or Requests(iter(()))
        return csv_lines(self, requests.other_keys, requests.keys_vary)

    @property
    def failure(self) -> Optional[InputError]:
        """The first of the errors so far, with their number."""
        if not self._failures:
            return None
        return InputError(
            f"{self._first_failure['error']} (lines with an error: {self._failures:,})",
            f"{self._path}:{self._first_failure['line']}",
        )

    def _answers(self, requests: Requests) -> Iterator[Record]:
        numbers, records = tee(requests)
        results = self._predictor.stream(record for _, record in records)
        for result, (number, _) in zip(results, numbers, strict=True):
            if isinstance(result, InputError):
                failure = {"line": number, "error": str(result)}
                self._first_failure = self._first_failure or failure
                self._failures += 1
                yield failure
            else:
                yield result
