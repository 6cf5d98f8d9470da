from itertools import accumulate, chain
from typing import Any, Optional

import numpy
from allennlp.data import DatasetReader, Instance
from allennlp.data.fields import MetadataField

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.frame_reader import FrameReader
from fsrl_plugins.errors import InputError
from fsrl_plugins.text.windows import Window, cut_into_windows, share_frames
from fsrl_plugins.text.wordpieces import Wordpieces

# FrameNet and typeset text spell these differently, so the encoder gets one spelling of each.
_WORDS = {"``": '"', "''": '"', "`": "'", "-LRB-": "(", "-RRB-": ")"}
_CHARACTERS = str.maketrans(
    {"\u201c": '"', "\u201d": '"', "\u2018": "'", "\u2019": "'", "\u2014": "--", "\u2026": "..."}
)


@DatasetReader.register("framenet_sentences")
class FrameNetSentenceReader(FrameReader):
    """
    A `FrameReader` that gives one instance for each sentence, or each window of a long one.

    Registered as a `DatasetReader` with name "framenet_sentences".

    # Parameters

    model_name : `str`
        The hub name or folder of the encoder.
    max_pieces : `int`, optional (default = `192`)
        The size of a window, unless the encoder's is smaller. A window costs its size squared.
    """

    prediction_batch_size = 128
    prediction_max_tokens = 1024

    def __init__(
        self,
        lexicon: str,
        model_name: str,
        max_pieces: int = 192,
        serialization_dir: Optional[str] = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(lexicon, serialization_dir=serialization_dir, **kwargs)
        self._wordpieces = Wordpieces(model_name, serialization_dir)
        template: list[Any] = [piece for piece, _ in self._wordpieces.template(sequences=1)]
        slot = template.index(None)
        self._before, self._after = template[:slot], template[slot + 1 :]
        self._room = min(max_pieces, self._wordpieces.window) - (len(template) - 1)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        for frame in sentence.frames or ():
            if frame.name is not None:
                self.lexicon.look_up(frame.name, sentence.place)
            elif labelled:
                raise InputError("to train or score, each target needs a `frame`", sentence.place)
        words = [_WORDS.get(word) or word.translate(_CHARACTERS) for word in sentence.tokens]
        pieces = [self._wordpieces.of_word(word)[: self._room] for word in words]
        cuts = list(cut_into_windows(list(map(len, pieces)), self._room))
        shares = share_frames(sentence, [own for _, own in cuts])
        instances = []
        for (seen, own), frames in zip(cuts, shares, strict=True):
            window = Window(sentence, seen, own, frames, [words[i].lower() for i in seen])
            if labelled or frames != ():
                instances.append(self._instance(window, pieces[seen.start : seen.stop], labelled))
        return instances

    def _instance(self, window: Window, pieces: list[tuple[int, ...]], labelled: bool) -> Instance:
        edges = numpy.array([*accumulate(map(len, pieces), initial=len(self._before))])
        fields = {
            "inputs": ArraysField(
                pieces=[*self._before, *chain.from_iterable(pieces), *self._after],
                words=numpy.stack([edges[:-1], edges[1:] - 1], axis=1),
            ),
            "window": MetadataField(window),
        }
        if labelled:
            spans = [self.gold_spans(window.sentence, f, window.words) for f in window.frames or ()]
            fields["labels"] = MetadataField(spans)
        return Instance(fields)
