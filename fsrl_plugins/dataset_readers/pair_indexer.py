from typing import Optional

import numpy

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.dataset_readers.arrays_field import ArraysField
from fsrl_plugins.dataset_readers.descriptions import Describer
from fsrl_plugins.dataset_readers.frame_indexer import FrameIndexer
from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon import FrameEntry
from fsrl_plugins.modules.crf.cross_encoder import Marker
from fsrl_plugins.text.wordpieces import Wordpieces


@FrameIndexer.register("cross_encoder")
class PairIndexer(FrameIndexer):
    """
    Lays out `[CLS] sentence [SEP] description [SEP]`, with the target marked (Ai and Tu, Eq. 2).

    Where that is too long, the definition is shortened. If the sentence alone is too long, the
    words around the target are kept.

    Registered as a `FrameIndexer` with name "cross_encoder".

    # Parameters

    model_name : `str`
        The hub name or folder of the encoder.
    """

    def __init__(self, model_name: str, serialization_dir: Optional[str] = None) -> None:
        self._wordpieces = Wordpieces(model_name, serialization_dir)
        self._template = self._wordpieces.template(sequences=2)
        self._room = self._wordpieces.window - (len(self._template) - 2)
        self._describers: dict[str, Describer] = {}

    def __call__(
        self, sentence: Sentence, frame: Frame, entry: FrameEntry
    ) -> tuple[ArraysField, range]:
        if entry.name not in self._describers:
            self._describers[entry.name] = Describer(entry, self._wordpieces)
        describer = self._describers[entry.name]
        targets = [sentence.word_range(piece) for piece in frame.target]
        window = self._window(sentence, targets, self._room - describer.shortest)
        marked, words = self._mark(sentence, targets, window)
        description = describer.within(self._room - len(marked))

        pieces: list[int] = []
        type_ids: list[int] = []
        offsets: list[int] = []
        for special, type_id in self._template:
            if special is None:
                part = description.pieces if offsets else marked
                offsets.append(len(pieces))
            else:
                part = [special]
            pieces += part
            type_ids += [type_id] * len(part)
        null = 0 if offsets[0] else len(pieces) - 1  # XLNet's [CLS] comes last.
        inputs = ArraysField(
            pieces=pieces,
            type_ids=type_ids,
            words=numpy.vstack([(null, null), numpy.add(words, offsets[0])]),
            slots=numpy.reshape(description.slots, (-1, 2)) + offsets[1],
        )
        return inputs, window

    def _pieces(self, sentence: Sentence, word: int) -> tuple[int, ...]:
        start, end = sentence.words[word]
        return self._wordpieces.of_word(sentence.text[start:end])

    def _window(self, sentence: Sentence, targets: list[range], room: int) -> range:
        """Grows from the target, on both sides in turn, while the words fit."""
        start, stop = targets[0].start, targets[-1].stop
        room -= 2 * len(targets) + sum(len(self._pieces(sentence, i)) for i in range(start, stop))
        if room < 0:
            cause = "a target and its frame's roles do not fit the encoder's window"
            raise InputError(f"{cause} of {self._wordpieces.window} wordpieces", sentence.place)
        size = 0
        while size < stop - start:
            size = stop - start
            if start > 0 and (cost := len(self._pieces(sentence, start - 1))) <= room:
                start, room = start - 1, room - cost
            if stop < len(sentence.words) and (cost := len(self._pieces(sentence, stop))) <= room:
                stop, room = stop + 1, room - cost
        return range(start, stop)

    def _mark(
        self, sentence: Sentence, targets: list[range], window: range
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The pieces of the window with markers, and each word's first and last piece."""
        firsts, lasts = {target[0] for target in targets}, {target[-1] for target in targets}
        pieces: list[int] = []
        words = []
        for word in window:
            if word in firsts:
                pieces.append(Marker.TARGET_START)
            first = len(pieces)
            pieces += self._pieces(sentence, word)
            words.append((first, len(pieces) - 1))
            if word in lasts:
                pieces.append(Marker.TARGET_END)
        return pieces, words
