"""Turns files into the sentences that a teacher is to label, and counts what it leaves out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Optional

from fsrl_plugins.annotations import Sentence, Span, Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.any_sentences import sentences_in
from fsrl_plugins.formats.records import Record
from fsrl_plugins.text.overlap import Overlap
from fsrl_plugins.text.splitting import spans_of_joined

_CONTROL = re.compile(r"[\x00-\x1f]")


@dataclass
class TextToLabel:
    task: Task
    language: str
    held_out: Overlap
    unit: Optional[str] = None
    column: Optional[str] = None
    read: int = 0
    dropped: int = 0
    errors: list[str] = field(default_factory=list)

    def lines(self, paths: Iterable[str]) -> Iterator[str]:
        """A line of JSON for each sentence that may be trained on."""
        for sentence in (one for path in paths for one in self._sentences(path)):
            tokens = sentence.tokens
            if not _is_text("".join(tokens)):
                continue
            self.read += 1
            if tokens in self.held_out:
                self.dropped += 1
            else:
                yield jsonl.dump_line({"tokens": tokens} | self._partial_labels(sentence))

    def _sentences(self, path: str) -> Iterator[Sentence]:
        first, count = None, 0
        try:
            for found in sentences_in(path, self.language, self.unit, self.column):
                if isinstance(found, InputError):
                    first, count = first or found, count + 1
                else:
                    yield found
        except InputError as error:
            self.errors.append(str(error))
        if first is not None:
            self.errors.append(f"{first} (lines with an error: {count:,})")

    def _partial_labels(self, sentence: Sentence) -> Record:
        """Those of an exemplar are kept, since mixing in gold would not bring them."""
        gold = sentence.frames_of(self.task, self.task)
        if sentence.all_targets or not gold:
            return {}
        joined = Sentence(" ".join(sentence.tokens), spans_of_joined(sentence.tokens))

        def moved(span: Span) -> Span:
            words = sentence.word_range(span)
            return joined.span_of(words[0], words[-1])

        frames = tuple(
            replace(
                frame,
                task=self.task,
                target=tuple(map(moved, frame.target)),
                arguments=frame.arguments
                and tuple(
                    replace(each, span=moved(each.span))
                    for each in frame.arguments
                    if sentence.word_range(each.span)
                ),
            )
            for frame in gold
            if frame.name is not None
        )
        return {"frames": jsonl.frames_json([joined.with_frames(frames)])}


def _is_text(characters: str) -> bool:
    """Not the number of a section, nor a line of a binary file that happens to be UTF-8."""
    return any(map(str.isalpha, characters)) and not _CONTROL.search(characters)
