"""Cards as HTML that needs no other file. Jinja escapes all of the user's text."""

import zlib
from functools import cache
from typing import Any, NamedTuple
from unicodedata import east_asian_width

import jinja2

from fsrl_plugins.annotations import Span
from fsrl_plugins.views.cards import Card, Row, by_sentence

_LONGEST_GAP = 36
# Arcs are laid out in pixels, for a monospaced font.
_CHARACTER, _MARGIN, _LEVEL = 8, 10, 17


class Segment(NamedTuple):
    """A run of a row's text: its target, an argument, both, or what lies between."""

    text: str
    is_target: bool = False
    role: str = ""
    error: str = ""


def fragment(card: Card, arcs: bool) -> str:
    """For a notebook."""
    return templates().get_template("fragment.html").render(cards=by_sentence(card), arcs=arcs)


def hue(role: str) -> int:
    """A role's colour, which is never the red of an error."""
    return zlib.crc32(role.encode(errors="replace")) % 260 + 50


def _segments(text: str, row: Row) -> list[Segment]:
    marks: list[tuple[Span, str, str]] = [(a.span, a.role, error) for a, error in row.arguments]
    spans = {span for span, _, _ in marks}
    marks += [(piece, "", "") for piece in row.frame.target if piece not in spans]
    segments, end = [], min(marks)[0].start
    for span, role, error in sorted(marks):
        if gap := text[end : span.start].strip():
            half = _LONGEST_GAP // 2
            short = f"{gap[:half]} \u2026 {gap[-half:]}"
            segments.append(Segment(min(gap, short, key=len)))
        segments.append(Segment(text[span.start : span.end], span in row.frame.target, role, error))
        end = max(end, span.end)
    return segments


def _drawing(segments: list[Segment]) -> dict[str, Any]:
    """The middle of each segment, and how high its arc rises: the farther, the higher."""
    middles, width = [], 0
    for segment in segments:
        columns = sum(1 + (east_asian_width(each) in "WF") for each in segment.text)
        label = len(segment.role) + (len(segment.error) + 3 if segment.error else 0)
        size = _CHARACTER * max(columns, label) + _MARGIN
        middles.append(width + size // 2)
        width += size
    target = next(index for index, segment in enumerate(segments) if segment.is_target)
    rises = [
        _LEVEL * sum(bool(s.role) for s in segments[min(i, target + 1) : max(i + 1, target)])
        for i in range(len(segments))
    ]
    base = max(*rises, _LEVEL) + 6
    items = list(zip(segments, middles, rises, strict=True))
    return {"width": width, "base": base, "origin": middles[target], "parts": items}


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(segments=_segments, drawing=_drawing)
    environment.filters["hue"] = hue
    return environment
