"""Turns one `<sentence>` element, of full text or of an exemplar, into annotations."""

import re
from collections import Counter
from dataclasses import replace
from typing import Optional

from fsrl_plugins.annotations import Argument, Frame, Sentence, Span, Task, join_adjacent
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.xml import Element, File, attribute
from fsrl_plugins.text.splitting import split_on_spaces


def read_sentence(
    element: Element, file: File, dropped: Counter[str], frame_name: Optional[str] = None
) -> Sentence:
    """An exemplar's sets name no frame, so it comes as `frame_name`. Adds to `dropped`."""
    text = element.findtext("{*}text", "")
    sentence = Sentence(
        text, split_on_spaces(text), place=f"{file}:{element.sourceline}", task=Task.FRAMES
    )
    frames = []
    for annotation in element.iterchildren("{*}annotationSet"):
        name = annotation.get("frameName") or frame_name
        layers = list(annotation.iterchildren("{*}layer"))
        # Each sentence also has a set of part-of-speech tags, which has no target layer.
        has_frame = "frameName" in annotation.attrib or any(
            layer.get("name") in ("Target", "FE") for layer in layers
        )
        if name is None or not has_frame:
            continue
        frame = _read_frame(name, layers, sentence, file, dropped)
        if frame is None:
            continue
        if annotation.get("status") == "UNANN" and not frame.arguments:
            frame = replace(frame, arguments=None)
        frames.append(frame)
    # Most sentences with no frame were never annotated.
    return replace(sentence, frames=tuple(frames) or None, all_targets=frame_name is None)


def _read_frame(
    name: str, layers: list[Element], sentence: Sentence, file: File, dropped: Counter[str]
) -> Optional[Frame]:
    target: list[Span] = []
    arguments: list[Argument] = []
    for layer in layers:
        kind = layer.get("name")
        if kind not in ("Target", "FE") and (kind or "").lower() in ("target", "fe"):
            cause = f"the layer {kind!r} must be named Target or FE"
            raise InputError(cause, f"{file}:{layer.sourceline}")
        if kind not in ("Target", "FE"):
            continue
        for label in layer.iterchildren("{*}label"):
            if "start" not in label.attrib and "end" not in label.attrib:
                dropped["null instantiations, which have no span"] += 1
            elif kind == "FE" and layer.get("rank", "1") != "1":
                dropped["role spans on layers above rank 1"] += 1
            elif (span := _read_span(label, sentence, file)) is None:
                dropped["sets with offsets outside their sentence"] += 1
                return None
            elif kind == "Target":
                target.append(span)
            else:
                arguments.append(Argument(attribute(label, "name", file), span))
    if not target:
        dropped["sets with no target"] += 1
        return None
    distinct = sorted(set(arguments), key=lambda argument: (argument.span, argument.role))
    return Frame(join_adjacent(sentence.text, target), name, tuple(distinct))


def _read_span(label: Element, sentence: Sentence, file: File) -> Optional[Span]:
    offsets = attribute(label, "start", file), attribute(label, "end", file)
    if not all(re.fullmatch(r"\s*-?\d{1,9}\s*", offset) for offset in offsets):
        raise InputError(f"offsets {offsets!s:.60} are not numbers", f"{file}:{label.sourceline}")
    start, last = map(int, offsets)
    return sentence.snap(Span(start, last + 1)) if 0 <= start <= last < len(sentence.text) else None
