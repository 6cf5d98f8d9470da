"""Tells a line break that only wraps a paragraph from one that ends a text."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

# A line is full if the next word would have taken it past this share of the width.
_FULL = 0.8
_WIDEST = 200
_STOP = r"[.!?\u2026][\"')\]*_\u201d\u2019\u00bb]*"
_ENDS_SENTENCE, _HAS_STOP = re.compile(rf"(?:{_STOP}|:)\s*$"), re.compile(rf"{_STOP}(?:\s|$)")
_STARTS_LOWER = re.compile(r"[\"'(\[*_`\u201c\u2018]*[a-z\u00df-\u00ff\u03b1-\u03c9\u0430-\u044f]")
_STARTS_ITEM = re.compile(r"(?:[-*+\u2022]|\d{1,3}[.)])\s")
_HEADER = re.compile(r"(From|To|Cc|Date|Sent|Subject): ")
# A heading, a table's row, a rule or a code fence.
_STANDS_ALONE = re.compile(r"#{1,6}\s|\||```|[-=*_~ ]{3,}$|--\s*$")
# No text ends with one of these.
_DANGLES = re.compile(
    r"(?:^|\s)(?:the|an?|and|or|but|of|from|with|into|than|my|your|our|their)\s*$"
)


def is_wrapped(lines: Sequence[str]) -> bool:
    """Whether lines tend to reach one margin, and there to break off within a sentence."""
    breaks = short = open_ended = wrapped = 0
    for block in _blocks(lines):
        width = _width(block)
        for index, (line, following) in enumerate(pairwise(block)):
            breaks += 1
            if not _is_full(line, following, width):
                short += not _may_stop_short(line, following)
            elif _runs_on(line, following):
                open_ended += 1
                wrapped += _reads_as_prose(block, index, width)
            else:  # Headers, lists and signatures have no stops in wrapped text either.
                open_ended += not (_ENDS_SENTENCE.search(line) or _may_stop_short(line, following))
    return wrapped > 0 and wrapped >= max(0.4 * open_ended, 0.75 * short, 0.03 * breaks)


def margin(lines: Sequence[str]) -> int:
    """The width that wrapped lines were cut to."""
    cut = sorted(len(line) for line, following in pairwise(lines) if _runs_on(line, following))
    return cut[len(cut) * 9 // 10] if cut else 0


def paragraphs(block: Sequence[str], usual_width: int) -> Iterator[range]:
    """
    The paragraphs of wrapped lines with no blank one among them. A heading, an item of a list or
    a line that stops short of the margin, as a greeting does, ends one.
    """
    width = margin(block) or usual_width
    start = 0
    for stop, (line, following) in enumerate(pairwise(block), start=1):
        if not _is_joined(line, following, width):
            yield range(start, stop)
            start = stop
    yield range(start, len(block))


def is_blank(line: str) -> bool:
    return not _content(line)


def _is_joined(line: str, following: str, width: int) -> bool:
    if _runs_on(line, following):
        return True
    if _is_marked_apart(line, following):
        return False
    is_indented = _indent(following) > _indent(line) and not _STARTS_ITEM.match(_content(line))
    if _ENDS_SENTENCE.search(line) and (is_indented or _STARTS_ITEM.match(_content(following))):
        return False
    return _is_full(line, following, width)


def _may_stop_short(line: str, following: str) -> bool:
    """In wrapped text too, as a greeting or a header does, or the line before a new start."""
    starts_anew = _indent(following) > _indent(line) or _STARTS_ITEM.match(_content(following))
    is_brief = len(line.split()) <= 4 or _HEADER.match(line)
    return bool(is_brief or starts_anew or _is_marked_apart(line, following))


def _runs_on(line: str, following: str) -> bool:
    if is_blank(line) or _ENDS_SENTENCE.search(line) or _is_marked_apart(line, following):
        return False
    return bool(_STARTS_LOWER.match(_content(following)) or _DANGLES.search(line))


def _is_marked_apart(line: str, following: str) -> bool:
    before, after = _content(line), _content(following)
    if _STANDS_ALONE.match(before) or _STANDS_ALONE.match(after) or _HEADER.match(after):
        return True
    if _prefix(line).count(">") != _prefix(following).count(">"):
        return True
    # A dash or a number may also fall at the start of a wrapped line, but not beside an item.
    starts_list = _STARTS_ITEM.match(before) or _indent(line) > _indent(following)
    return bool(_STARTS_ITEM.match(after) and starts_list)


def _reads_as_prose(block: Sequence[str], index: int, width: int) -> bool:
    """Chat also has no stop and goes on in lower case, but it has no capital and reaches none."""
    if _DANGLES.search(block[index]):
        return True
    last = index + 1
    while not _HAS_STOP.search(block[last]):
        if last + 1 == len(block) or not _is_full(block[last], block[last + 1], width):
            return False
        last += 1
    return any(not line.islower() for line in block[max(index - 3, 0) : index + 1])


def _is_full(line: str, following: str, width: int) -> bool:
    next_word = _content(following).partition(" ")[0]
    return len(line) <= _WIDEST and len(line) + 1 + len(next_word) > _FULL * width


def _width(block: Sequence[str]) -> int:
    """A web address cannot be wrapped, so a line of one word does not count."""
    return max((len(line) for line in block if " " in _content(line)), default=_WIDEST)


def _blocks(lines: Sequence[str]) -> Iterator[list[str]]:
    return (list(block) for blank, block in groupby(lines, is_blank) if not blank)


def _prefix(line: str) -> str:
    return line[: len(line) - len(line.lstrip("> \t\u00a0\f"))]


def _indent(line: str) -> int:
    return len(_prefix(line))


def _content(line: str) -> str:
    return line[_indent(line) :].strip()
