"""Checks one JSON record and turns it into sentences."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import Any, Optional, TypeAlias

from fsrl_plugins.annotations import Argument, Frame, Sentence, Span, Task, join_adjacent
from fsrl_plugins.errors import InputError
from fsrl_plugins.text.finding import find_once
from fsrl_plugins.text.splitting import cut_words, spans_of_joined, split_sentences, split_words

Record: TypeAlias = dict[str, Any]

MAX_CHARACTERS = 1_000_000
MAX_TARGETS = 100_000
_KINDS = {
    str: "a string",
    list: "a list",
    dict: "an object",
    int: "a whole number",
    bool: "true or false",
}


def text_key(record: Record) -> str:
    """Which key holds the text. Any other of the three passes through."""
    for key in ("sentence", "tokens", "text"):
        if key in record:
            return key
    raise InputError("needs `sentence`, `tokens` or `text`")


def parse_record(record: Record, place: str = "", language: str = "en") -> list[Sentence]:
    """A record with no word has no sentence."""
    try:
        sentences = _parse(record, language)
        all_targets = record.get("all_targets") is None or _get(record, "all_targets", bool)
    except InputError as error:
        raise InputError(str(error), place) from None
    if all_targets and not place and all(one.frames is None for one in sentences):
        return sentences
    # A sentence with no frame is still annotated for the one task that the others name.
    task, *others = {frame.task for one in sentences for frame in one.frames or ()} or [None]
    task = None if others else task
    return [
        Sentence(one.text, one.words, one.frames, place=place, all_targets=all_targets, task=task)
        for one in sentences
    ]


def _parse(record: Record, language: str) -> list[Sentence]:
    key = text_key(record)
    tokens = _list_of(record, "tokens", str) if "tokens" in record else None
    text = " ".join(tokens or ()) if key == "tokens" else _get(record, key, str)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{len(text):,} characters is over the limit of {MAX_CHARACTERS:,}")
    if not text.isascii() and (surrogate := re.search("[\ud800-\udfff]", text)):
        raise InputError(f"character {surrogate.start()} is half of a surrogate pair")
    frames = _frames(record, text)

    if tokens is not None:
        sentences = [_locate(tokens, text)]
    else:
        cuts = sorted({edge for frame in frames or () for piece in frame.target for edge in piece})
        words = cut_words(split_words(text, language), cuts)
        if key == "sentence":
            sentences = [words]
        elif "sentences" in record:
            spans = sorted(_offsets(span, text) for span in _list_of(record, "sentences", dict))
            for before, after in pairwise(spans):
                if after.start < before.end:
                    raise InputError(f"the `sentences` at {before.start} and {after.start} overlap")
            words = cut_words(words, sorted({edge for span in spans for edge in span}))
            whole = Sentence(text, words)
            sentences = [tuple(words[i] for i in whole.word_range(span)) for span in spans]
        else:
            sentences = split_sentences(text, words)
    return _share_out(text, [words for words in sentences if words], frames)


def _share_out(
    text: str, sentences: list[tuple[Span, ...]], frames: Optional[list[Frame]]
) -> list[Sentence]:
    """Gives each frame to its target's sentence. Sentences that one target straddles are joined."""
    if frames is None:
        return [Sentence(text, words) for words in sentences]
    starts = [words[0].start for words in sentences]
    straddled = {
        index
        for frame in frames
        for index in range(
            max(bisect_right(starts, frame.target[0].start), 1),
            bisect_left(starts, frame.target[-1].end),
        )
    }
    joined: list[tuple[Span, ...]] = []
    for index, words in enumerate(sentences):
        if index in straddled:
            joined[-1] += words
        else:
            joined.append(words)
    ends = [words[-1].end for words in joined]
    shares: list[list[Frame]] = [[] for _ in joined]
    for frame in frames:
        index = bisect_right(ends, frame.target[0].start)
        if index == len(joined) or not all(map(Sentence(text, joined[index]).snap, frame.target)):
            raise InputError(f"the target at {frame.target[0].start} is in no word of a sentence")
        shares[index].append(frame)
    return [Sentence(text, words, tuple(own)) for words, own in zip(joined, shares, strict=True)]


def _locate(tokens: list[str], text: str) -> tuple[Span, ...]:
    if text == " ".join(tokens):
        spans = spans_of_joined(tokens)
        return tuple(span for span, token in zip(spans, tokens, strict=True) if token.strip())
    words, end = [], 0
    for token in filter(str.strip, tokens):
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            raise InputError(f"token {token!r} is not the next word of `sentence`, after {end}")
        end = start + len(token)
        words.append(Span(start, end))
    if text[end:].strip():
        raise InputError(f"`tokens` ends at character {end}, before `sentence` does")
    return tuple(words)


def _frames(record: Record, text: str) -> Optional[list[Frame]]:
    for key in ("targets", "frames"):
        if isinstance(record.get(key), list) and len(record[key]) > MAX_TARGETS:
            raise InputError(f"`{key}` is over the limit of {MAX_TARGETS:,}")
    listed = None
    if record.get("frames") is not None:
        listed = [
            _frame(frame, _get(frame, "target", dict), text, _arguments(frame, text))
            for frame in _list_of(record, "frames", dict)
        ]
    if record.get("targets") is None:
        return listed
    targets = [_frame(target, target, text, None) for target in _list_of(record, "targets", dict)]
    return _merged(targets, listed or [])


def _frame(
    labels: Record, span: Record, text: str, arguments: Optional[tuple[Argument, ...]]
) -> Frame:
    return Frame(_pieces(span, text), _name(labels), arguments, task=_task(labels))


def _merged(targets: list[Frame], frames: list[Frame]) -> list[Frame]:
    """The targets, each with its labels if `frames` has them, and then the other frames."""
    labelled = defaultdict(list)
    for frame in frames:
        labelled[frame.target].append(frame)
    merged = []
    for target in targets:
        same = labelled.pop(target.target, [target])
        names = {frame.name for frame in same} - {None}
        if target.name is not None and names and target.name not in names:
            cause = f"the target at {target.target[0].start} is {target.name!r} in `targets`"
            raise InputError(f"{cause} and {min(map(str, names))!r} in `frames`")
        merged += [replace(frame, name=frame.name or target.name) for frame in same]
    return merged + [frame for rest in labelled.values() for frame in rest]


def _name(frame: Record) -> Optional[str]:
    return None if frame.get("frame") is None else _get(frame, "frame", str)


def _task(frame: Record) -> Optional[Task]:
    try:
        return None if frame.get("task") is None else Task(frame["task"])
    except ValueError:
        raise InputError(f"a frame's `task` is one of {', '.join(Task)}") from None


def _arguments(frame: Record, text: str) -> Optional[tuple[Argument, ...]]:
    if frame.get("arguments") is None:
        return None
    arguments = (
        Argument(_get(argument, "role", str), piece)
        for argument in _list_of(frame, "arguments", dict)
        for piece in _pieces(argument, text)
    )
    return tuple(dict.fromkeys(arguments))


def _pieces(span: Record, text: str) -> tuple[Span, ...]:
    pieces = _list_of(span, "pieces", dict) if span.get("pieces") else [span]
    return join_adjacent(text, (_offsets(piece, text) for piece in pieces))


def _offsets(span: Record, text: str) -> Span:
    if "start" not in span and "end" not in span:
        if not span.get("text"):
            raise InputError("a span needs `start` and `end`, or its `text`")
        return find_once(_get(span, "text", str), text)
    start, end = _get(span, "start", int), _get(span, "end", int)
    if not 0 <= start < end <= len(text):
        raise InputError(f"span {start} to {end} is empty or outside its {len(text)} characters")
    if span.get("text", text[start:end]) != text[start:end]:
        raise InputError(f"span {start} to {end} is {text[start:end]!r}, not {span['text']!r}")
    return Span(start, end)


def _get(record: Record, key: str, kind: type) -> Any:
    if key not in record:
        raise InputError(f"`{key}` is missing")
    # A data frame turns 5 into 5.0.
    if kind is int and isinstance(record[key], float) and record[key].is_integer():
        return int(record[key])
    if not isinstance(record[key], kind) or (kind is int and isinstance(record[key], bool)):
        raise InputError(f"`{key}` must be {_KINDS[kind]}")
    return record[key]


def _list_of(record: Record, key: str, kind: type) -> list:
    items: list = _get(record, key, list)
    if not all(isinstance(item, kind) for item in items):
        raise InputError(f"each item of `{key}` must be {_KINDS[kind]}")
    return items
