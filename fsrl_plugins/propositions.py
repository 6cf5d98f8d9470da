"""Frames as dependency SRL sees them: a predicate word, and a cell of roles for other words."""

from typing import NamedTuple, Optional

from fsrl_plugins.annotations import Sentence, Span
from fsrl_plugins.errors import InputError


class Proposition(NamedTuple):
    """Words count from 0. Several roles of one word are one label, joined by `|`."""

    predicate: int
    sense: Optional[str]
    roles: dict[int, str]


def propositions_of(sentence: Sentence) -> list[Proposition]:
    """In the order of their predicates."""
    propositions: dict[int, Proposition] = {}
    for frame in sentence.frames or ():
        predicate = _one_word(sentence, Span(frame.target[0].start, frame.target[-1].end))
        if predicate in propositions:
            cause = f"{sentence.tokens[predicate]!r} is a target twice"
            raise InputError(f"{cause}, and a predicate has one sense", sentence.place)
        roles: dict[int, str] = {}
        for argument in frame.arguments or ():
            word = _one_word(sentence, argument.span)
            roles[word] = f"{roles[word]}|{argument.role}" if word in roles else argument.role
        propositions[predicate] = Proposition(predicate, frame.name, roles)
    return [propositions[predicate] for predicate in sorted(propositions)]


def _one_word(sentence: Sentence, span: Span) -> int:
    words = sentence.word_range(span)
    if len(words) != 1:
        text = sentence.text[span.start : span.end]
        raise InputError(f"{text!r} is not one word, as dependency SRL needs", sentence.place)
    return words[0]
