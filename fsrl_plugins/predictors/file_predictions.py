"""Predicts for each line or sentence of a file."""

from collections.abc import Iterator
from itertools import tee
from typing import Any, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.records import Record
from fsrl_plugins.formats.requests import read_requests
from fsrl_plugins.predictors.frames import FramePredictor


class FilePredictions:
    """The output records, with an error record for each bad line."""

    def __init__(
        self,
        predictor: FramePredictor,
        path: str,
        use_reader: bool = False,
        unit: Optional[str] = None,
    ) -> None:
        self._predictor, self._path, self._use_reader, self._unit = (
            predictor,
            path,
            use_reader,
            unit,
        )
        self._first_failure: dict[str, Any] = {}
        self._failures = 0

    def __iter__(self) -> Iterator[Record]:
        kind = format_of(self._path)
        if kind in (Format.FRAMENET, Format.CONLL, Format.PROPBANK) or (
            self._use_reader and kind is None
        ):
            yield from self._predictor.predict_corpus(self._path)
            return
        numbers, records = tee(
            read_requests(self._path, kind, self._unit, self._predictor.reads_ahead)
        )
        results = self._predictor.stream(record for _, record in records)
        for result, (number, _) in zip(results, numbers, strict=True):
            if isinstance(result, InputError):
                failure = {"line": number, "error": str(result)}
                self._first_failure = self._first_failure or failure
                self._failures += 1
                yield failure
            else:
                yield result

    @property
    def failure(self) -> Optional[InputError]:
        """The first of the errors so far, with their number."""
        if not self._failures:
            return None
        return InputError(
            f"{self._first_failure['error']} (lines with an error: {self._failures:,})",
            f"{self._path}:{self._first_failure['line']}",
        )
