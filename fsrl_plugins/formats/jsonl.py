"""JSON Lines to annotations and back. docs/formats.md describes the records."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from fsrl_plugins.annotations import Argument, Frame, Sentence, Span
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.files import checked, numbered_lines
from fsrl_plugins.formats.records import Record, parse_record, text_key

_ENCODER = json.JSONEncoder(ensure_ascii=False)


def load_line(line: str, place: str = "") -> Record:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        cause = f"not JSON: {error.msg} at column {error.colno}; each line must be one object"
        raise InputError(cause, place) from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"JSON that cannot be read: {error}", place) from None
    if not isinstance(record, dict):
        raise InputError("a line must be a JSON object", place)
    return record


def dump_line(record: Record) -> str:
    return _ENCODER.encode(record) + "\n"


def load_lines(path: str) -> Iterator[tuple[str, Record]]:
    """Each record with its place, but the first bad line is an error."""
    for number, raw in numbered_lines(path):
        place = f"{path}:{number}"
        if (line := checked(raw, place)).strip():
            yield place, load_line(line, place)


def sentences_of(record: Record, place: str, language: str = "en") -> list[Sentence]:
    """`predict`'s record of an error has none."""
    return [] if record.keys() == {"line", "error"} else parse_record(record, place, language)


def read_sentences(path: str, language: str = "en") -> Iterator[Sentence]:
    for place, record in load_lines(path):
        yield from sentences_of(record, place, language)


def record_of(sentence: Sentence) -> Record:
    """The input record for a sentence that came from a corpus."""
    start, end = sentence.words[0].start, sentence.words[-1].end
    if sentence.text[:start].strip() or sentence.text[end:].strip():
        return {"text": sentence.text, "sentences": [{"start": start, "end": end}]}
    return {"sentence": sentence.text, "tokens": sentence.tokens}


def with_frames(record: Record, sentences: Sequence[Sentence]) -> Record:
    """The output for `record`: its own keys, and the frames of its `sentences`."""
    output = {key: value for key, value in record.items() if key not in ("targets", "frames")}
    if text_key(record) == "tokens":
        output["sentence"] = " ".join(record["tokens"])
    elif text_key(record) == "text":
        output["sentences"] = [
            _span_json(sentence.text, [sentence.span_of(0, -1)]) for sentence in sentences
        ]
    output["frames"] = frames_json(sentences)
    return output


def frames_json(sentences: Sequence[Sentence]) -> list[Record]:
    return [_frame_json(one.text, frame) for one in sentences for frame in one.frames or ()]


def _frame_json(text: str, frame: Frame) -> Record:
    output: dict[str, Any] = {
        "frame": frame.name,
        "score": round(frame.score, 4),
        "target": _span_json(text, frame.target),
    }
    if frame.task is not None:
        output["task"] = frame.task.value
    if frame.grammar is not None:
        output["lemma"], output["pos"], output["negated"], output["modal"] = frame.grammar
    if frame.arguments is not None:
        output["arguments"] = [_argument_json(text, each) for each in frame.arguments]
    return output


def _argument_json(text: str, argument: Argument) -> Record:
    start, end = argument.span
    output = {
        "role": argument.role,
        "start": start,
        "end": end,
        "text": text[start:end],
        "score": round(argument.score, 4),
    }
    if argument.core is not None:
        output["core"] = argument.core
    if argument.description is not None:
        output["description"] = argument.description
    return output


def _span_json(text: str, pieces: Sequence[Span]) -> Record:
    start, end = pieces[0].start, pieces[-1].end
    output: Record = {"start": start, "end": end, "text": text[start:end]}
    if len(pieces) > 1:
        output["pieces"] = [_span_json(text, [piece]) for piece in pieces]
    return output
