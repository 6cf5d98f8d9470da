"""Reads annotations of any format."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Optional

from fsrl_plugins.annotations import Sentence, Span
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.conll import NO_LABEL_COLUMNS, read_conll
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.formats.propbank import read_propbank
from fsrl_plugins.formats.records import Record
from fsrl_plugins.formats.written import with_sources


@dataclass(frozen=True, slots=True)
class Passage(Sentence):
    """All the `sentences` of one record, and the `record` as it was written, if that is known."""

    sentences: tuple[Span, ...] = ()
    record: Optional[Record] = field(default=None, compare=False)


def read_annotated(
    path: str, exemplars_per_unit: Optional[int] = None, language: str = "en"
) -> Iterator[Sentence]:
    """The sentences of a data path. One of no known format is taken for FrameNet's."""
    kind = format_of(path)
    if kind is Format.JSONL:
        return jsonl.read_sentences(path, language)
    if kind is Format.PROPBANK:
        return read_propbank(path)
    if kind is Format.CONLL:
        return read_conll(path)
    return read_framenet(path, exemplars_per_unit=exemplars_per_unit)


def nothing_annotated(path: str) -> InputError:
    is_conll = format_of(path) is Format.CONLL
    return InputError(NO_LABEL_COLUMNS if is_conll else "has no annotated sentence", path)


def read_passages(path: str, keep_wordless: bool = False) -> list[Sentence]:
    """
    A passage is a sentence, or a whole line of JSON. A line with no words is an empty text, or
    `predict`'s record of an error.
    """
    kind = format_of(path)
    if kind is Format.FRAMENET:
        return list(read_framenet(path, keep_unannotated=True))
    if kind is Format.PROPBANK:
        return list(read_propbank(path))
    if kind in (Format.CONLL, Format.TEXT):
        return list(read_conll(path))
    passages = (_passage(record, place) for place, record in jsonl.load_lines(path))
    return [passage for passage in passages if passage.words or keep_wordless]


def _passage(record: Record, place: str) -> Passage:
    sentences = jsonl.sentences_of(record, place)
    return joined(sentences, record) if sentences else Passage("", (), place=place, record=record)


def joined(sentences: list[Sentence], record: Optional[Record] = None) -> Passage:
    """The sentences of one record, as one passage."""
    own = {each.name: getattr(sentences[0], each.name) for each in fields(Sentence)}
    own["words"] = tuple(word for one in sentences for word in one.words)
    if own["frames"] is not None:
        frames = tuple(frame for one in sentences for frame in one.frames or ())
        own["frames"] = frames if record is None else with_sources(frames, record, own["text"])
    spans = tuple(one.span_of(0, -1) for one in sentences if one.words)
    return Passage(**own, sentences=spans, record=record)
