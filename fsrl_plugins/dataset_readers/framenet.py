from collections.abc import Iterator
from typing import Any, Optional

import numpy
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.assets import Assets
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.frame_indexer import FrameIndexer
from fsrl_plugins.dataset_readers.frame_roles import FrameRoles
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.passages import read_annotated
from fsrl_plugins.modules import PADDING
from fsrl_plugins.text.windows import first_and_last


@DatasetReader.register("framenet")
class FrameNetReader(SentenceReader):
    """
    Reads `RELEASE#SPLIT`, one full-text XML file or JSON Lines, as one instance for each target.

    Registered as a `DatasetReader` with name "framenet".

    # Parameters

    lexicon : `str`
        The release or lexicon file that gives the frames and roles. An archive keeps a copy.
    indexer : `FrameIndexer`
        Makes the input of the model's encoder.
    strict_roles : `bool`, optional (default = `False`)
        Whether a role that its frame lacks is an error, as in training, or counts as a miss.
    exemplars_per_unit : `int`, optional
        Read only so many exemplars of each lexical unit: the shortest, which train fastest.
    """

    def __init__(
        self,
        lexicon: str,
        indexer: FrameIndexer,
        strict_roles: bool = False,
        exemplars_per_unit: Optional[int] = None,
        serialization_dir: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(serialization_dir=serialization_dir, **kwargs)
        self.tasks = [Task.FRAMES]
        self.lexicon = Assets(serialization_dir).lexicon(Task.FRAMES, lexicon)
        self._roles = FrameRoles(self.lexicon, strict_roles)
        self._indexer, self._exemplars_per_unit = indexer, exemplars_per_unit

    def read_sentences(self, path: str) -> Iterator[Sentence]:
        return read_annotated(path, self._exemplars_per_unit)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        if (frames := sentence.frames_of(Task.FRAMES, Task.FRAMES)) is None:
            raise InputError("this model cannot find targets: give `targets`", sentence.place)
        return [self.text_to_instance(sentence, frame, labelled) for frame in frames]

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
            fields["labels"] = ArraysField(spans=self._gold_spans(sentence, frame, window))
        return Instance(fields)

    def _gold_spans(self, sentence: Sentence, frame: Frame, window: range) -> numpy.ndarray:
        """Each role's leftmost span, as positions. (0, 0) is no span, and `PADDING` has no loss."""
        name = frame.name or ""
        spans = numpy.full(
            (len(self.lexicon[name].roles), 2), PADDING if frame.arguments is None else 0
        )
        for argument in sorted(frame.arguments or (), key=lambda each: each.span, reverse=True):
            if (role := self._roles.number(name, argument.role, sentence.place)) is not None:
                edges = first_and_last(sentence, argument.span, window)
                spans[role] = PADDING if edges is None else numpy.add(edges, 1)
        return spans
