from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, tee
from os import PathLike
from pathlib import Path
from typing import Any, Optional

from allennlp.data import DataLoader
from allennlp.evaluation import Evaluator, SimpleEvaluator
from allennlp.models import Model

from fsrl_plugins.annotations import Frame, Sentence
from fsrl_plugins.dataset_readers.sentence_reader import SentenceReader
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.files import replacing
from fsrl_plugins.formats.records import Record
from fsrl_plugins.predictors import FramePredictor


@Evaluator.register("frames")
class FrameEvaluator(SimpleEvaluator):
    """
    Writes predictions as `predict` does: one line for each sentence, in order. They come from the
    pass that is scored. Another plugin's model is evaluated as usual.

    Registered as an `Evaluator` with name "frames".
    """

    def __call__(
        self,
        model: Model,
        data_loader: DataLoader,
        batch_weight_key: Optional[str] = None,
        metrics_output_file: Optional[str | PathLike] = None,
        predictions_output_file: Optional[str | PathLike] = None,
    ) -> dict[str, Any]:
        reader, output = getattr(data_loader, "reader", None), predictions_output_file
        arguments = model, data_loader, batch_weight_key, metrics_output_file
        if output is None or not isinstance(reader, SentenceReader):
            return super().__call__(*arguments, output)
        scored = _ScoredParses(reader)
        with replacing(Path(output)) as stream:
            with model.register_forward_hook(scored.keep, with_kwargs=True):
                metrics: dict[str, Any] = super().__call__(*arguments)
            stream.writelines(map(jsonl.dump_line, scored.records(model, data_loader.data_path)))
        return metrics


class _ScoredParses:
    """What the model found while it was evaluated. A sentence may be several instances."""

    def __init__(self, reader: SentenceReader) -> None:
        self._reader = reader
        self._found: dict[tuple, list[list[Frame]]] = defaultdict(list)

    def keep(self, _: Model, __: tuple, batch: dict[str, Any], output: dict[str, Any]) -> None:
        tasks = self._reader.tasks
        for sentence, frames in zip(batch["sentence"], output["frames"], strict=True):
            # Evaluation does not look for the targets of a task that has no labels.
            if all(sentence.frames_of(task, tasks[0]) is not None for task in tasks):
                self._found[_identity(sentence)].append(frames)

    def records(self, model: Model, path: str) -> Iterator[Record]:
        """The model runs only on the sentences that were not scored, such as unannotated ones."""
        pairs, again = tee((one, self._frames(one)) for one in self._reader.read_inputs(path))
        unscored = (one for one, frames in again if frames is None)
        labelled = FramePredictor(model, self._reader).label(unscored)
        for sentence, frames in pairs:
            parsed = next(labelled) if frames is None else replace(sentence, frames=frames)
            yield jsonl.with_frames(jsonl.record_of(parsed), [parsed])

    def _frames(self, sentence: Sentence) -> Optional[tuple[Frame, ...]]:
        if (parts := self._found.get(_identity(sentence))) is None:
            return None
        frames, tasks = tuple(chain.from_iterable(parts)), self._reader.tasks
        if sentence.frames is None:
            return frames
        asked = [frame for task in tasks for frame in sentence.frames_of(task, tasks[0]) or ()]
        if len(asked) != len(frames):  # `max_instances` has cut the sentence short.
            return None
        if len(parts) == 1:
            return frames
        # Batches go by length, so the parts came in any order.
        places = {(frame.target, frame.name): index for index, frame in enumerate(asked)}
        return tuple(sorted(frames, key=lambda one: places.get((one.target, one.name), len(asked))))


def _identity(sentence: Sentence) -> tuple:
    return sentence.place, sentence.text, sentence.words
