"""Turns what the one-pass parser's heads decode into annotations."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Optional

from fsrl_plugins.annotations import Argument, Frame, Grammar, Span, Task, join_adjacent
from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.modules.one_pass.grammar_head import TAGS
from fsrl_plugins.modules.one_pass.head import Parsed
from fsrl_plugins.propbank_roles import MODAL, NEGATION, USUAL_DESCRIPTIONS, numbered_role
from fsrl_plugins.text.lemmas import lemma_of
from fsrl_plugins.text.splitting import last_stop
from fsrl_plugins.text.windows import Window


class Tagged(NamedTuple):
    """The grammar head's answers for each word of each window."""

    tags: list[list[int]]
    cues: list[list[list[int]]]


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
        self,
        parses: list[Parsed],
        windows: Sequence[Window],
        tagged: Optional[Tagged],
        keep_names: bool = True,
    ) -> list[list[Frame]]:
        """The frames of each window, for the targets that it lists. They keep their offsets."""
        asked = [frame for window in windows for frame in window.frames[self.task] or ()]
        targets = [(frame.target, frame.name if keep_names else None) for frame in asked]
        return self._frames(parses, targets, windows, tagged)

    def found(
        self, parses: list[Parsed], windows: Sequence[Window], tagged: Optional[Tagged]
    ) -> list[list[Frame]]:
        targets = [(_pieces(windows[parse.row], parse.words), None) for parse in parses]
        return self._frames(parses, targets, windows, tagged)

    def _frames(
        self,
        parses: list[Parsed],
        targets: Sequence[tuple[tuple[Span, ...], Optional[str]]],
        windows: Sequence[Window],
        tagged: Optional[Tagged],
    ) -> list[list[Frame]]:
        frames: list[list[Frame]] = [[] for _ in windows]
        stops = [self._stop(window) for window in windows] if parses else []
        for parse, (target, name) in zip(parses, targets, strict=True):
            window = windows[parse.row]
            arguments = self._arguments(parse, window, stops[parse.row])
            grammar = tagged and self._grammar(parse, window, tagged, arguments)
            name = name or self._name(parse, window, grammar)
            frame = Frame(target, name, arguments, parse.probability, self.task, grammar)
            frames[parse.row].append(frame)
        return frames

    def _stop(self, window: Window) -> int:
        """The first word of the sentence that no argument may run into."""
        text, words = window.sentence.text, window.sentence.words
        return last_stop(text, words) if self._trim_stops else len(words)

    def _arguments(self, parse: Parsed, window: Window, stop: int) -> tuple[Argument, ...]:
        arguments, offset = [], window.words.start
        for role, first, last, probability in sorted(parse.spans, key=lambda span: span.first_word):
            if offset + first < stop:
                name, core, description = self._role(parse.frame, role)
                span = window.sentence.span_of(offset + first, min(offset + last, stop - 1))
                arguments.append(Argument(name, span, probability, core, description))
        return tuple(arguments)

    def _grammar(
        self, parse: Parsed, window: Window, tagged: Tagged, arguments: tuple[Argument, ...]
    ) -> Grammar:
        tags, units = tagged.tags[parse.row], self._entry(parse.frame).lexical_units
        # English puts a verb before its particles, and any other head after its modifiers.
        head = parse.words[0 if TAGS[tags[parse.words[0]]] == "VERB" else -1]
        lemma = " ".join(
            lemma_of(window.lowered[word], TAGS[tags[word]], units)
            if word == head
            else window.lowered[word]
            for word in parse.words
        )
        negation, modal = tagged.cues[parse.row][head]
        return Grammar(
            lemma, TAGS[tags[head]], negation > 0, _word(window, modal - 1) if modal else None
        )

    def _entry(self, frame: int) -> FrameEntry:
        return self._entries[frame]

    def _name(self, parse: Parsed, window: Window, grammar: Optional[Grammar]) -> str:
        return self._entry(parse.frame).name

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

    def _grammar(
        self, parse: Parsed, window: Window, tagged: Tagged, arguments: tuple[Argument, ...]
    ) -> Grammar:
        lemma, pos, *_ = super()._grammar(parse, window, tagged, arguments)
        text = window.sentence.text
        modals = (text[slice(*each.span)] for each in arguments if each.role == MODAL)
        negated = any(each.role == NEGATION for each in arguments)
        return Grammar(lemma, pos, negated, next(modals, None))

    def _name(self, parse: Parsed, window: Window, grammar: Optional[Grammar]) -> str:
        """A predicate that the lexicon lacks has its lemma's first sense."""
        if name := self._entry(parse.frame).name:
            return name
        lemma = grammar.lemma if grammar else lemma_of(window.lowered[parse.words[0]], "VERB")
        return f"{lemma.replace(' ', '_')}.01"

    def _role(self, frame: int, role: int) -> _Role:
        label, number = self._labels[role]
        if number is None:
            return _Role(label, False)
        described = self._entry(frame).role_definitions.get(number)
        return _Role(label, True, described or USUAL_DESCRIPTIONS[number])


def _pieces(window: Window, words: list[int]) -> tuple[Span, ...]:
    spans = tuple(window.sentence.words[window.words[word]] for word in words)
    return spans if len(spans) == 1 else join_adjacent(window.sentence.text, spans)


def _word(window: Window, word: int) -> str:
    return window.sentence.text[slice(*window.sentence.words[window.words[word]])]
