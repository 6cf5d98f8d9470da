"""What the readers of the frame models share."""

import logging
from collections.abc import Iterator
from typing import Any, Optional

import numpy

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.formats.lexicons import stored_lexicon
from fsrl_plugins.modules import PADDING

logger = logging.getLogger(__name__)


class FrameReader(SentenceReader):
    """
    Reads `RELEASE#SPLIT`, one full-text XML file or JSON Lines.

    # Parameters

    lexicon : `str`
        The release or lexicon file that gives the frames and roles. An archive keeps a copy.
    exemplars_per_unit : `int`, optional
        Read only so many exemplars of each lexical unit: the shortest, which train fastest.
    """

    def __init__(
        self,
        lexicon: str,
        exemplars_per_unit: Optional[int] = None,
        serialization_dir: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(serialization_dir=serialization_dir, **kwargs)
        self.lexicon = stored_lexicon(lexicon, serialization_dir)
        self._exemplars_per_unit = exemplars_per_unit
        self._unknown_roles: set[tuple[str, str]] = set()

    def read_sentences(self, path: str) -> Iterator[Sentence]:
        if format_of(path) is Format.JSONL:
            return jsonl.read_sentences(path)
        return read_framenet(path, exemplars_per_unit=self._exemplars_per_unit)

    def gold_spans(self, sentence: Sentence, frame: Frame, window: range) -> numpy.ndarray:
        """
        The two leftmost spans of each role, as positions: (roles, 2, 2). The null span is (0, 0),
        and `PADDING` has no loss.
        """
        entry = self.lexicon[frame.name or ""]
        if frame.arguments is None:
            return numpy.full((len(entry.roles), 2, 2), PADDING)
        spans: dict[str, list[tuple[int, int]]] = {role: [] for role in entry.roles}
        for argument in sorted(frame.arguments, key=lambda argument: argument.span):
            words = sentence.word_range(argument.span)
            if argument.role not in spans:
                self._warn_of_unknown_role(entry.name, argument.role, sentence.place)
            elif words and words[0] in window and words[-1] in window:
                first, last = window.index(words[0]), window.index(words[-1])
                spans[argument.role].append((first + 1, last + 1))
            else:
                spans[argument.role].append((PADDING, PADDING))
        return numpy.reshape([[*own, (0, 0), (0, 0)][:2] for own in spans.values()], (-1, 2, 2))

    def _warn_of_unknown_role(self, frame: str, role: str, place: str) -> None:
        if (frame, role) not in self._unknown_roles:
            self._unknown_roles.add((frame, role))
            logger.warning("%s: %s has no role %r, so it counts as a miss", place, frame, role)
