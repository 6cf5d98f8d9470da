import logging
from collections.abc import Iterator
from typing import Any, Optional

import numpy
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.archive import Assets
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.frame_indexer import FrameIndexer
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import Release, read_framenet, read_lexicon
from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.modules import PADDING

logger = logging.getLogger(__name__)


@DatasetReader.register("framenet")
class FrameNetReader(SentenceReader):
    """
    Reads `RELEASE#SPLIT`, one full-text XML file or JSON Lines, as one instance for each target.

    Registered as a `DatasetReader` with name "framenet".

    # Parameters

    lexicon : `str`
        The release that gives the frames and roles. An archive keeps its own copy.
    indexer : `FrameIndexer`
        Makes the input of the model's encoder.
    """

    def __init__(
        self,
        lexicon: str,
        indexer: FrameIndexer,
        serialization_dir: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(serialization_dir=serialization_dir, **kwargs)
        assets = Assets(serialization_dir)
        stored = assets.get("lexicon.json", lambda: read_lexicon(Release(lexicon)).to_json())
        self.lexicon = Lexicon.from_json(stored)
        self._indexer = indexer
        self._unknown_roles: set[tuple[str, str]] = set()

    def read_sentences(self, path: str) -> Iterator[Sentence]:
        is_jsonl = format_of(path) is Format.JSONL
        return jsonl.read_sentences(path) if is_jsonl else read_framenet(path)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        if sentence.frames is None:
            raise InputError("this model cannot find targets: give `targets`", sentence.place)
        return [self.text_to_instance(sentence, frame, labelled) for frame in sentence.frames]

    def text_to_instance(
        self, sentence: Sentence, frame: Frame, labelled: bool = False
    ) -> Instance:
        if frame.name is None:
            cause = "this model cannot choose frames: give each target a `frame`"
            raise InputError(cause, sentence.place)
        entry = self.lexicon.look_up(frame.name, sentence.place)
        inputs, window = self._indexer(sentence, frame, entry)
        fields = {
            "inputs": inputs,
            "sentence": MetadataField(sentence),
            "target": MetadataField((frame, entry, window.start)),
        }
        if labelled:
            fields["labels"] = ArraysField(spans=self._gold_spans(sentence, frame, entry, window))
        return Instance(fields)

    def _gold_spans(
        self, sentence: Sentence, frame: Frame, entry: FrameEntry, window: range
    ) -> numpy.ndarray:
        """Each role's leftmost span, as positions; null is (0, 0), and `PADDING` has no loss."""
        if frame.arguments is None:
            return numpy.full((len(entry.roles), 2), PADDING)
        spans = dict.fromkeys(entry.roles, (0, 0))
        for argument in sorted(frame.arguments, key=lambda argument: argument.span, reverse=True):
            words = sentence.word_range(argument.span)
            if argument.role not in spans:
                self._warn_of_unknown_role(entry.name, argument.role, sentence.place)
            elif words and words[0] in window and words[-1] in window:
                spans[argument.role] = (words[0] - window.start + 1, words[-1] - window.start + 1)
            else:
                spans[argument.role] = (PADDING, PADDING)
        return numpy.reshape(list(spans.values()), (-1, 2))

    def _warn_of_unknown_role(self, frame: str, role: str, place: str) -> None:
        if (frame, role) not in self._unknown_roles:
            self._unknown_roles.add((frame, role))
            logger.warning("%s: %s has no role %r, so it counts as a miss", place, frame, role)
