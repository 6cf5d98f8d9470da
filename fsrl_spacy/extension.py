"""Keeps frames in a `Doc`, in a way that follows it through spaCy's slicing, joining and saving."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Optional

from spacy.tokens import Doc, Span

DEFAULT_EXTENSION = "frames"
Json = dict[str, Any]


class Passage(NamedTuple):
    """A stretch of a document's characters, and the frames in it."""

    start: int
    end: int
    frames: list[Json]


def register_extension(extension: str = DEFAULT_EXTENSION) -> None:
    """Makes `doc._.frames` readable, as adding the component does."""
    if not Doc.has_extension(extension):
        Doc.set_extension(extension, getter=partial(frames_of, extension=extension))
    _, _, getter, _ = Doc.get_extension(extension)
    if getattr(getter, "func", None) is not frames_of:
        raise ValueError(
            f"Doc._.{extension} belongs to other code; give the fsrl component another name for "
            'its results, as in config={"extension": "srl"}'
        )


def frames_of(doc: Doc, extension: str = DEFAULT_EXTENSION) -> Optional[list[Json]]:
    """`None` if the component has not seen the document."""
    text, name = doc.text, _name(extension)
    keys = sorted(_keys(doc, name))
    if not keys and name not in doc.user_data:
        return None
    # Up to release 0.4, one plain key held all of the frames.
    frames = list(_moved(json.loads(doc.user_data.get(name, "[]")), 0, text))
    for key in keys:
        *_, start, end = key
        if start < len(text) and end > 0:
            first_start, own = json.loads(_store(doc)[key])
            frames += _moved(own, start - first_start, text)
    return frames


def set_frames(doc: Doc, passages: list[Passage], extension: str) -> None:
    name = _name(extension)
    for key in (name, *_keys(doc, name)):
        _store(doc).pop(key, None)
    # spaCy moves the offsets in keys of this shape, in `Span.as_doc` and `Doc.from_docs`. As JSON,
    # the frames come back from `Doc.to_bytes` as they went in; lists would turn into tuples.
    for start, end, frames in passages or [Passage(0, 0, [])]:
        _store(doc)["._.", name, start, end] = json.dumps([start, frames])

    numbered = list(enumerate(frame for passage in passages for frame in passage.frames))
    doc.spans[extension] = [
        _span(doc, frame["target"], frame["frame"], number) for number, frame in numbered
    ]
    doc.spans[f"{extension}_arguments"] = [
        _span(doc, argument, argument["role"], number)
        for number, frame in numbered
        for argument in frame.get("arguments", ())
    ]


def _store(doc: Doc) -> dict[Any, Any]:
    """spaCy's types say that the keys are strings, though its own are tuples."""
    return doc.user_data


def _name(extension: str) -> str:
    return f"fsrl.{extension}"


def _keys(doc: Doc, name: str) -> list[tuple[str, str, int, int]]:
    return [key for key in _store(doc) if isinstance(key, tuple) and key[:2] == ("._.", name)]


def _moved(frames: list[Json], shift: int, text: str) -> Iterator[Json]:
    """Moves their offsets, and leaves out the frames and arguments that `text` no longer has."""

    def lands(span: Json) -> bool:
        for each in (span, *span.get("pieces", ())):
            each["start"] += shift
            each["end"] += shift
        return span["start"] >= 0 and text[span["start"] : span["end"]] == span["text"]

    for frame in frames:
        if "arguments" in frame:
            frame["arguments"] = list(filter(lands, frame["arguments"]))
        if lands(frame["target"]):
            yield frame


def _span(doc: Doc, span: Json, label: str, frame_number: int) -> Span:
    found = doc.char_span(
        span["start"], span["end"], label, alignment_mode="expand", span_id=str(frame_number)
    )
    assert found is not None
    return found
