from allennlp.common import Registrable

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.lexicon import FrameEntry


class FrameIndexer(Registrable):
    """Makes the input of a `FrameEncoder`, as a `TokenIndexer` does for a `TokenEmbedder`."""

    def __call__(
        self, sentence: Sentence, frame: Frame, entry: FrameEntry
    ) -> tuple[ArraysField, range]:
        """The encoder's arguments, and which words of the sentence they cover."""
        raise NotImplementedError
