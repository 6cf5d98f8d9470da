"""What the server sends."""

import json
from collections.abc import Mapping
from typing import Optional

from starlette.responses import Response

JSON = "application/json"


def as_json(value: object) -> bytes:
    # Half of a surrogate pair may pass through, and this writes it as JSON's own escape.
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def refusal(
    status: int, cause: str, headers: Optional[Mapping[str, str]] = None, **details: object
) -> Response:
    return Response(as_json({"error": cause, **details}), status, headers, JSON)
