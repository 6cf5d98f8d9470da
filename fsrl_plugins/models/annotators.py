"""Turns what the one-pass parser's heads decode into annotations."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, repeat
from typing import Any, ClassVar, NamedTuple, Optional

import numpy
from numpy import ndarray

from fsrl_plugins.annotations import (
    Argument,
    Frame,
    Grammar,
    Span,
    Task,
    join_adjacent,
    shared_span,
)
from fsrl_plugins.dataset_readers.window_field import WindowBatch
from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.modules.one_pass.grammar_head import TAGS
from fsrl_plugins.modules.one_pass.head import Parsed
from fsrl_plugins.modules.one_pass.targets import Targets
from fsrl_plugins.propbank_roles import MODAL, NEGATION, USUAL_DESCRIPTIONS, numbered_role
from fsrl_plugins.ragged import starts_of
from fsrl_plugins.text.lemmas import lemma_of
from fsrl_plugins.text.splitting import last_stop
from fsrl_plugins.text.windows import Window

_VERB = TAGS.index("VERB")
_grammar = lru_cache(maxsize=2**14)(Grammar)


class Answers:
    """A batch's words, with the grammar head's tag and cues for each if there is such a head."""

    def __init__(self, batch: WindowBatch, grammar: Optional[Sequence[ndarray]]) -> None:
        self.windows, self.lowered, self.spans = batch.windows, batch.lowered, batch.spans
        self.starts, self.grammar = starts_of(batch.pieces.word_counts), grammar

    def heads(self, words: ndarray, owners: ndarray) -> Iterable[Optional[tuple[int, ...]]]:
        """The head of each target that owns some `words`, with its tag and its cues."""
        if self.grammar is None:
            return repeat(None)
        tags, cues = self.grammar
        sizes = numpy.bincount(owners)
        firsts, lasts = words[starts_of(sizes)], words[sizes.cumsum() - 1]
        # English puts a verb before its particles, and any other head after its modifiers.
        heads = numpy.where(tags[firsts] == _VERB, firsts, lasts)
        return zip(heads.tolist(), tags[heads].tolist(), *cues[heads].T.tolist(), strict=True)

    def text(self, row: int, span: Span) -> str:
        return self.windows[row].sentence.text[span.start : span.end]


class _Role(NamedTuple):
    name: str
    core: bool
    description: Optional[str] = None


class Annotator:
    task: ClassVar[Task]

    def __init__(self, lexicon: Lexicon, trim_stops: bool) -> None:
        self._entries = list(lexicon.values())
        self._trim_stops = trim_stops

    def given(
        self, parts: list[Parsed], answers: Answers, keep_names: bool = True
    ) -> list[list[Frame]]:
        """The frames of each window, for the targets that it lists. They keep their offsets."""
        asked = (frame for window in answers.windows for frame in window.frames[self.task] or ())
        frames: list[list[Frame]] = [[] for _ in answers.windows]
        for part in parts:
            for (row, frame), own in zip(self._frames(part, answers), asked, strict=False):
                name = (own.name if keep_names else None) or frame.name
                frames[row].append(replace(frame, target=own.target, name=name))
        return frames

    def found(self, parts: list[Parsed], answers: Answers) -> list[list[Frame]]:
        frames: list[list[Frame]] = [[] for _ in answers.windows]
        for part in parts:
            for row, frame in self._frames(part, answers):
                frames[row].append(frame)
        return frames

    def _frames(self, parsed: Parsed, answers: Answers) -> Iterator[tuple[int, Frame]]:
        targets = parsed.targets
        index, places = targets.members.nonzero()
        members = answers.starts[targets.rows[index]] + places
        words = _split(tuple(members.tolist()), index, targets)
        columns = (each.tolist() for each in (targets.rows, targets.frames, targets.probabilities))
        for row, frame, probability, own, arguments, head in zip(
            *columns,
            words,
            self._arguments(parsed, answers),
            answers.heads(members, index),
            strict=False,
        ):
            entry, grammar = self._entries[frame], None
            if head is not None:
                word, tag, *cues = head
                lemma = lemma_of(answers.lowered[word], TAGS[tag], entry.lexical_units)
                if own[1:]:
                    lemma = " ".join(lemma if w == word else answers.lowered[w] for w in own)
                grammar = _grammar(lemma, TAGS[tag], *self._cues(answers, row, cues, arguments))
            name = entry.name or _first_sense(grammar, answers.lowered[own[0]])
            target = _pieces(answers, row, own)
            yield row, Frame(target, name, arguments, probability, self.task, grammar)

    def _arguments(self, parsed: Parsed, answers: Answers) -> list[tuple[Argument, ...]]:
        targets, spans = parsed
        spans = spans.some(numpy.lexsort((spans.firsts, spans.targets)))
        if self._trim_stops:
            stops = numpy.array(list(map(_last_stop, answers.windows)))[targets.rows[spans.targets]]
            spans = spans._replace(lasts=spans.lasts.clip(max=stops - 1)).some(spans.firsts < stops)
        starts, words = answers.starts[targets.rows[spans.targets]], answers.spans
        roles = map(self._role, targets.frames[spans.targets].tolist(), spans.roles.tolist())
        columns = (starts + spans.firsts, starts + spans.lasts, spans.probabilities)
        arguments = tuple(
            Argument(role, shared_span(words[first][0], words[last][1]), probability, core, meaning)
            for (role, core, meaning), first, last, probability in zip(
                roles, *map(ndarray.tolist, columns), strict=True
            )
        )
        return _split(arguments, spans.targets, targets)

    def _cues(
        self, answers: Answers, row: int, cues: list[int], arguments: tuple[Argument, ...]
    ) -> tuple[bool, Optional[str]]:
        """Whether a target is negated, and its modal verb."""
        negation, modal = cues
        if not modal:
            return negation > 0, None
        return negation > 0, answers.text(row, answers.spans[answers.starts[row] + modal - 1])

    def _role(self, frame: int, role: int) -> _Role:
        raise NotImplementedError


class FrameAnnotator(Annotator):
    task = Task.FRAMES

    def __init__(self, lexicon: Lexicon, trim_stops: bool) -> None:
        super().__init__(lexicon, trim_stops)
        self._roles = [
            [_Role(name, core_type.startswith("Core")) for name, core_type in entry.roles.items()]
            for entry in self._entries
        ]

    def _role(self, frame: int, role: int) -> _Role:
        return self._roles[frame][role]


class PropBankAnnotator(Annotator):
    """A predicate's negation and modal are its own ARGM-NEG and ARGM-MOD."""

    task = Task.PROPBANK

    def __init__(self, lexicon: Lexicon, trim_stops: bool, labels: Sequence[str]) -> None:
        super().__init__(lexicon, trim_stops)
        self._entries.append(FrameEntry("", {}))
        self._labels = [(label, numbered_role(label)) for label in labels]

    def _cues(
        self, answers: Answers, row: int, cues: list[int], arguments: tuple[Argument, ...]
    ) -> tuple[bool, Optional[str]]:
        first_spans = {each.role: each.span for each in reversed(arguments)}
        modal = first_spans.get(MODAL)
        return NEGATION in first_spans, None if modal is None else answers.text(row, modal)

    def _role(self, frame: int, role: int) -> _Role:
        label, number = self._labels[role]
        if number is None:
            return _Role(label, False)
        described = self._entries[frame].role_definitions.get(number)
        return _Role(label, True, described or USUAL_DESCRIPTIONS[number])


def _first_sense(grammar: Optional[Grammar], word: str) -> str:
    """The name of a predicate that the lexicon lacks."""
    lemma = grammar.lemma if grammar else lemma_of(word, "VERB")
    return f"{lemma.replace(' ', '_')}.01"


def _last_stop(window: Window) -> int:
    """The first word that no argument may run into, counting from the window's start."""
    return last_stop(window.sentence.text, window.sentence.words) - window.words.start


def _pieces(answers: Answers, row: int, words: Sequence[int]) -> tuple[Span, ...]:
    if len(words) == 1:
        return (answers.spans[words[0]],)
    return join_adjacent(answers.windows[row].sentence.text, (answers.spans[w] for w in words))


def _split(items: Any, owners: ndarray, targets: Targets) -> list[Any]:
    """The slice of `items` that each target owns."""
    edges = owners.searchsorted(numpy.arange(len(targets.rows) + 1)).tolist()
    return [items[start:stop] for start, stop in pairwise(edges)]
