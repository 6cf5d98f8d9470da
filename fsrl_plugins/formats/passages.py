"""Reads annotations of any format."""

from dataclasses import replace

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.conll import read_conll
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import read_framenet


def read_passages(path: str) -> list[Sentence]:
    """A passage is a sentence, or a whole line of JSON."""
    kind = format_of(path)
    if kind is Format.FRAMENET:
        return list(read_framenet(path, keep_unannotated=True))
    if kind in (Format.CONLL, Format.TEXT):
        return list(read_conll(path))
    return [_joined(sentences) for sentences in jsonl.read_records(path) if sentences]


def _joined(sentences: list[Sentence]) -> Sentence:
    if sentences[0].frames is None:
        return sentences[0]
    return replace(sentences[0], frames=tuple(f for one in sentences for f in one.frames or ()))
