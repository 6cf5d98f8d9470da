"""Reads what `predict` is given, so that a bad line costs only itself."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of_start
from fsrl_plugins.formats.files import checked, numbered_lines
from fsrl_plugins.formats.jsonl import load_line
from fsrl_plugins.formats.not_prose import refuse_unless_prose
from fsrl_plugins.formats.records import MAX_CHARACTERS, Record
from fsrl_plugins.text.wrapping import is_blank, is_wrapped, margin, paragraphs

UNITS = ("line", "paragraph", "file")
_LINES_TO_TELL_BY = 1000
_CHARACTERS_TO_TELL_BY = 2**20

_Line = tuple[int, str]
Request = tuple[int, Record | InputError]


def read_requests(
    path: str, kind: Optional[Format], unit: Optional[str] = None, read_ahead: bool = True
) -> Iterator[Request]:
    """
    Each record, or its error, with the number of its first line. `unit` says what one text of a
    plain file is. Without it, that is a paragraph if the file is hard-wrapped, and else a line.
    """
    lines = numbered_lines(path)
    first = _first_lines(lines, enough=_LINES_TO_TELL_BY if read_ahead else 1)
    sample, lines = [raw.rstrip() for _, raw in first], chain(first, lines)
    kind = kind or format_of_start("\n".join(sample).encode(errors="replace"))
    if kind is Format.JSONL:
        if unit is not None:
            raise InputError("--unit is for plain text, and this is JSON Lines", path)
        return (_record(*line) for line in lines if line[1].strip())
    if unit is None:
        refuse_unless_prose(path, kind, sample)
    if unit == "file":
        return iter([_text(lines)])
    if unit == "paragraph":
        return map(_text, _blocks(lines))
    if unit is None and is_wrapped(sample):
        return map(_text, _unwrapped(_blocks(lines), margin(sample)))
    return (_text([line]) for line in lines)


def _first_lines(lines: Iterator[_Line], enough: int) -> list[_Line]:
    first, filled, size = [], 0, 0
    for line in lines:
        first.append(line)
        filled, size = filled + bool(line[1].strip()), size + len(line[1])
        if filled == enough or size > _CHARACTERS_TO_TELL_BY:
            break
    return first


def _blocks(lines: Iterable[_Line]) -> Iterator[Iterator[_Line]]:
    return (block for blank, block in groupby(lines, lambda line: is_blank(line[1])) if not blank)


def _unwrapped(blocks: Iterable[Iterator[_Line]], width: int) -> Iterator[list[_Line]]:
    """A book may have no blank line, so a block is read a part at a time."""
    for block in blocks:
        lines: list[_Line] = []
        while more := list(islice(block, _LINES_TO_TELL_BY)):
            lines += more
            *whole, last = paragraphs([raw.rstrip() for _, raw in lines], width)
            yield from (lines[own.start : own.stop] for own in whole)
            lines = lines[last.start :]
            if sum(len(raw) for _, raw in lines) > MAX_CHARACTERS:
                yield lines
                lines = []
        if lines:
            yield lines


def _record(number: int, raw: str) -> Request:
    try:
        return number, load_line(checked(raw))
    except InputError as error:
        return number, error


def _text(lines: Iterable[_Line]) -> Request:
    first, parts, size = 0, [], -1
    for number, raw in lines:
        first = first or number
        try:
            parts.append(checked(raw))
        except InputError as error:
            return number, error
        if (size := size + len(parts[-1]) + 1) > MAX_CHARACTERS:
            return first, InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters")
    return first or 1, {"text": "\n".join(parts)}
