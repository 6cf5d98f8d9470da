from typing import Any

from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.frame_indexer import FrameIndexer
from fsrl_plugins.dataset_readers.frame_reader import FrameReader
from fsrl_plugins.errors import InputError


@DatasetReader.register("framenet")
class FrameNetReader(FrameReader):
    """
    A `FrameReader` that gives one instance for each target.

    Registered as a `DatasetReader` with name "framenet".

    # Parameters

    indexer : `FrameIndexer`
        Makes the input of the model's encoder.
    """

    def __init__(self, lexicon: str, indexer: FrameIndexer, **kwargs: Any) -> None:
        super().__init__(lexicon, **kwargs)
        self._indexer = indexer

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
            fields["labels"] = ArraysField(spans=self.gold_spans(sentence, frame, window)[:, 0])
        return Instance(fields)
