"""The description of the routes. `formats.records` does the checking, as it does for files."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from fsrl_plugins.server.responses import JSON

Schema = dict[str, Any]

_STRING, _INTEGER, _NUMBER, _BOOLEAN = (
    {"type": name} for name in ("string", "integer", "number", "boolean")
)
_STRING_OR_NULL = {"type": ["string", "null"]}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _object(about: str, required: Sequence[str], **properties: Schema) -> Schema:
    return {"type": "object", "description": about, "required": required, "properties": properties}


def _content(about: str, schema: Schema, media_type: str = JSON) -> Schema:
    return {"description": about, "content": {media_type: {"schema": schema}}}


def _post(name: str, takes: Schema, gives: Schema) -> Schema:
    refusals = {status: _content(cause, _named("Error")) for status, cause in _REFUSALS.items()}
    body = {"required": True, "content": {JSON: {"schema": takes}}}
    responses = {"200": gives, **refusals}
    return {"post": {"operationId": name, "requestBody": body, "responses": responses}}


_REFUSALS = {
    "400": "The body is not JSON.",
    "403": "The Origin or the Host is another's.",
    "408": "The body came too slowly.",
    "413": "The body is over the limit.",
    "422": "A record is bad.",
    "503": "The queue is full.",
}
_SPAN = {"start": _INTEGER, "end": _INTEGER, "text": _STRING}
_PIECES = _list(_named("Span"))
_TEXT = {"text": _STRING, "sentence": _STRING, "tokens": _list(_STRING)}
_SCHEMAS = {
    "Record": _object(
        "A document, a sentence or its tokens. Other keys, such as `id`, pass through.",
        [],
        **_TEXT,
        targets=_list(_named("Target")),
    )
    | {
        "anyOf": [{"required": [key]} for key in _TEXT],
        "examples": [{"id": 7, "text": "Mara sold the boat."}],
    },
    "Target": _object(
        "Offsets, or a `text` that occurs once.", [], **_SPAN, pieces=_PIECES, frame=_STRING_OR_NULL
    ),
    "Parse": _object(
        "The record's own keys, and its frames.",
        ["frames"],
        **_TEXT,
        sentences=_list(_named("Span")),
        frames=_list(_named("Frame")),
    ),
    "Span": _object(
        "Offsets count Unicode code points, end exclusive.",
        ["start", "end"],
        **_SPAN,
        pieces=_PIECES,
    ),
    "Frame": _object(
        "A FrameNet frame or a PropBank role set, and the words that evoke it.",
        ["frame", "score", "target"],
        frame=_STRING,
        score=_NUMBER,
        target=_named("Span"),
        task=_STRING,
        lemma=_STRING,
        pos=_STRING,
        negated=_BOOLEAN,
        modal=_STRING_OR_NULL,
        arguments=_list(_named("Argument")),
    ),
    "Argument": _object(
        "A role, and the words that fill it.",
        ["role", *_SPAN, "score"],
        role=_STRING,
        **_SPAN,
        score=_NUMBER,
        core=_BOOLEAN,
        description=_STRING,
    ),
    "Error": _object(
        "`index` is a bad record's, from 0.", ["error"], error=_STRING, index=_INTEGER
    ),
    "Health": _object(
        "`queue` counts unanswered requests.", ["status", "queue"], status=_STRING, queue=_INTEGER
    ),
}
_RECORD, _PARSE = _named("Record"), _named("Parse")
_HEALTH = {"200": _content("The model is loaded.", _named("Health"))}

OPENAPI = {
    "openapi": "3.1.0",
    "info": {"title": "fsrl_plugins", "version": version("fsrl_plugins")},
    "paths": {
        "/predict": _post("predict", _RECORD, _content("Its parse.", _PARSE)),
        "/predict_batch": _post(
            "predict_batch", _list(_RECORD), _content("Their parses, in order.", _list(_PARSE))
        ),
        "/show": _post("show", _RECORD, _content("Its parse, drawn.", _STRING, "text/html")),
        "/health": {"get": {"operationId": "health", "responses": _HEALTH}},
    },
    "components": {"schemas": _SCHEMAS},
}
