"""What PropBank's annotations teach the grammar head."""

import numpy

from fsrl_plugins.annotations import Frame, Task
from fsrl_plugins.modules import PADDING
from fsrl_plugins.modules.one_pass.grammar_head import TAGS
from fsrl_plugins.propbank_roles import MODAL, NEGATION
from fsrl_plugins.text.windows import Window, first_and_last

_TAG_IDS = {tag: index for index, tag in enumerate(TAGS)}
_COPULA, _COMPLEMENT = "be.01", "ARG2"


def grammar_labels(window: Window) -> numpy.ndarray:
    """Each word's tag and cues. Only a predicate or a copula's complement has any cue."""
    sentence, words, frames = window.sentence, window.words, window.frames[Task.PROPBANK]
    cues = numpy.full((len(words), 2), PADDING)
    if frames is not None and sentence.all_targets:
        cues[window.own.start - words.start : window.own.stop - words.start] = 0
    for frame in frames or ():
        if frame.name == _COPULA and (complement := _span(window, frame, _COMPLEMENT)):
            first, last = complement
            # "It is not red" negates "red". Which word of a longer one is not known.
            own = numpy.array(_cues(window, frame))
            cues[first : last + 1] = own if first == last else numpy.where(own, PADDING, 0)
    for frame in frames or ():
        cues[window.places_of(frame)[0]] = (
            PADDING if frame.arguments is None else _cues(window, frame)
        )
    tags = sentence.syntax.universal_tags
    ids = [_TAG_IDS.get(tags[word], PADDING) if tags else PADDING for word in words]
    return numpy.column_stack([ids, cues])


def _cues(window: Window, frame: Frame) -> list[int]:
    spans = (_span(window, frame, role) for role in (NEGATION, MODAL))
    return [span[0] + 1 if span else 0 for span in spans]


def _span(window: Window, frame: Frame, role: str) -> tuple[int, int] | None:
    span = min((each.span for each in frame.arguments or () if each.role == role), default=None)
    return span and first_and_last(window.sentence, span, window.words)
