"""Cards as the JSON that the page draws, corrects and writes out again."""

import json
from collections.abc import Collection
from typing import Any

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.formats.jsonl import record_of
from fsrl_plugins.formats.passages import Passage
from fsrl_plugins.formats.records import Record, text_key
from fsrl_plugins.formats.written import argument_sources, offsets_of, score_of, source_of
from fsrl_plugins.views.cards import Card, Row, by_sentence

_SPAN = ("start", "end", "text", "pieces")


def page_record(card: Card) -> Record:
    passage = card.passage
    record = passage.record if isinstance(passage, Passage) else None
    if not passage.words:
        return {"kept": _kept(record or {}), "sentences": []}
    if record is None:
        record = record_of(passage) | ({} if passage.all_targets else {"all_targets": False})
    key, sentences = text_key(record), by_sentence(card)
    own = ["frames", "targets", "all_targets", "sentence", *("text", "sentences") * (key == "text")]
    output = {
        "kept": _kept(record, own),
        "id": None if record.get("id") is None else str(record["id"]),
        "text": passage.text,
        "allTargets": record.get("all_targets"),
        "isLabelled": passage.frames is not None,
        "sentences": [_sentence(each) for each in sentences],
    }
    if key == "text":
        spans = [each.sentence._asdict() for each in sentences if each.sentence]
        output["spans"] = [_span(each, passage.text) for each in record.get("sentences", spans)]
    return _without_empty(output)


def _sentence(card: Card) -> Record:
    passage, span = card.passage, card.sentence
    assert span is not None
    words = (passage.words[index] for index in passage.word_range(span))
    return _without_empty(
        {
            "span": span,
            "heading": card.heading,
            "edges": [edge for word in words for edge in word],
            "frames": [_frame(row, passage) for row in card.rows],
        }
    )


def _frame(row: Row, passage: Sentence) -> Record:
    frame, source = row.frame, source_of(row.frame)
    arguments = [
        {
            "role": argument.role,
            "span": argument.span,
            "error": error,
            **_score_and_kept(written, ("role", *_SPAN)),
        }
        for (argument, error), written in zip(row.arguments, argument_sources(frame), strict=True)
    ]
    return _without_empty(
        {
            "name": frame.name,
            "target": frame.target,
            "task": frame.task or passage.task,
            "notes": row.notes or None,
            "side": row.side,
            "error": row.error,
            "arguments": None if frame.arguments is None else list(map(_without_empty, arguments)),
            **_score_and_kept(source, ("frame", "target", "task", "arguments", *_SPAN)),
        }
    )


def _span(source: Record, text: str) -> Record:
    return _without_empty({"span": offsets_of(source, text), "kept": _kept(source, _SPAN)})


def _score_and_kept(source: Record, own: Collection[str]) -> Record:
    """A `score` that is no probability is kept like any other key."""
    score = score_of(source)
    return {"score": score, "kept": _kept(source, own if score is None else (*own, "score"))}


def _kept(source: Record, own: Collection[str] = ()) -> str:
    """
    The keys that the page has no use for, as JSON without its braces. It writes them back unread,
    since JavaScript would round a long id and refuse NaN.
    """
    others = {key: value for key, value in source.items() if key not in own}
    return json.dumps(others, ensure_ascii=False)[1:-1]


def _without_empty(fields: dict[str, Any]) -> Record:
    return {key: value for key, value in fields.items() if value is not None and value != ""}
