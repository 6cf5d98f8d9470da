"""A predictor behind HTTP. The modules of this package need the extra `serve`."""

from typing import NamedTuple


class Limits(NamedTuple):
    body_bytes: int = 2_000_000
    # Requests that are accepted and not yet answered.
    queue: int = 256
    upload_seconds: float = 30
