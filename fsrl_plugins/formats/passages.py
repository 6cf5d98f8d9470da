"""Reads annotations of any format."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Optional

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.conll import NO_LABEL_COLUMNS, read_conll
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.formats.propbank import read_propbank


def read_annotated(path: str, exemplars_per_unit: Optional[int] = None) -> Iterator[Sentence]:
    """The sentences of a data path. One of no known format is taken for FrameNet's."""
    kind = format_of(path)
    if kind is Format.JSONL:
        return jsonl.read_sentences(path)
    if kind is Format.PROPBANK:
        return read_propbank(path)
    if kind is Format.CONLL:
        return read_conll(path)
    return read_framenet(path, exemplars_per_unit=exemplars_per_unit)


def nothing_annotated(path: str) -> InputError:
    is_conll = format_of(path) is Format.CONLL
    return InputError(NO_LABEL_COLUMNS if is_conll else "has no annotated sentence", path)


def read_passages(path: str) -> list[Sentence]:
    """A passage is a sentence, or a whole line of JSON."""
    kind = format_of(path)
    if kind is Format.FRAMENET:
        return list(read_framenet(path, keep_unannotated=True))
    if kind is Format.PROPBANK:
        return list(read_propbank(path))
    if kind in (Format.CONLL, Format.TEXT):
        return list(read_conll(path))
    return [joined(sentences) for sentences in jsonl.read_records(path) if sentences]


def joined(sentences: list[Sentence]) -> Sentence:
    """The sentences of one record, as one passage."""
    words = tuple(word for one in sentences for word in one.words)
    frames = tuple(frame for one in sentences for frame in one.frames or ())
    return replace(
        sentences[0], words=words, frames=None if sentences[0].frames is None else frames
    )
