"""
Has the parent label the targets that a training file leaves out. Training on the file as it is
would teach that those words evoke nothing, or let the model forget the frames that it lacks.
"""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple, Optional

from allennlp.common import Params, Tqdm

from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.dataset_readers import OnePassReader
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.files import replacing
from fsrl_plugins.formats.records import Record
from fsrl_plugins.predictors import FramePredictor

logger = logging.getLogger(__name__)

_COMPLETED = "completed.jsonl"
# FrameNet's own full text lists about 80% of the targets that the shipped model finds.
_SHARE_OF_A_WHOLE_FILE = 0.7
_RECORDS_TO_TELL_BY = 500


class _Line(NamedTuple):
    record: Record
    sentences: list[Sentence]


def complete_labels(path: str, parent: FramePredictor, reader: OnePassReader, run: Path) -> None:
    """Writes a completed copy of JSON Lines, if they label only some targets."""
    labeller = Labeller(parent, reader.tasks[0])
    unsaid = (
        line for line in _lines(path, reader.language) if line.record.get("all_targets") is None
    )
    share = labeller.share_listed(islice(unsaid, _RECORDS_TO_TELL_BY))
    partial = {False} if share >= _SHARE_OF_A_WHOLE_FILE else {False, None}
    if None in partial:
        logger.info("%s lists %.0f%% of the targets that the parent finds", path, 100 * share)
    if not any(line.record.get("all_targets") in partial for line in _lines(path, reader.language)):
        return
    with replacing(run / _COMPLETED) as stream:
        lines = labeller.parsed(_lines(path, reader.language))
        for (record, sentences), found in Tqdm.tqdm(lines, unit=" lines", delay=1, leave=False):
            for sentence in sentences:  # So that an error names the user's own file.
                reader.sentence_to_instances(sentence, labelled=True)
            if record.get("all_targets") in partial:
                whole = map(labeller.completed, sentences, found)
                record = jsonl.with_frames(record, list(whole)) | {"all_targets": True}
            stream.write(jsonl.dump_line(record))
    logger.info("the parent has labelled the targets that it leaves out, in %s", run / _COMPLETED)


def use_completed(params: Params, run: Path) -> None:
    if (run / _COMPLETED).exists():
        params["train_data_path"] = str(run / _COMPLETED)


class Labeller(NamedTuple):
    parent: FramePredictor
    default_task: Task

    def share_listed(self, lines: Iterable[_Line]) -> float:
        found = unlisted = 0
        for line, parsed in self.parsed(lines):
            for sentence, frames in zip(line.sentences, parsed, strict=True):
                found += len(frames)
                unlisted += len(self._unlisted(sentence, frames))
        return 1 - unlisted / max(found, 1)

    def parsed(self, lines: Iterable[_Line]) -> Iterator[tuple[_Line, list[list[Frame]]]]:
        """The parent's frames for each sentence, of the tasks that it has labels for."""
        waiting, ahead = tee(lines)
        bare = ([replace(one, frames=None) for one in line.sentences] for line in ahead)
        for parsed, line in zip(self.parent.label_documents(bare), waiting, strict=True):
            yield line, list(map(self._of_its_tasks, line.sentences, parsed))

    def completed(self, sentence: Sentence, found: list[Frame]) -> Sentence:
        frames = (*(sentence.frames or ()), *self._unlisted(sentence, found))
        return replace(sentence, frames=frames)

    def _of_its_tasks(self, sentence: Sentence, parsed: Sentence) -> list[Frame]:
        return [frame for frame in parsed.frames or () if self._listed(sentence, frame) is not None]

    def _unlisted(self, sentence: Sentence, found: list[Frame]) -> list[Frame]:
        def is_free(frame: Frame) -> bool:
            taken = (_words(sentence, listed) for listed in self._listed(sentence, frame) or ())
            return all(map(_words(sentence, frame).isdisjoint, taken))

        return list(filter(is_free, found))

    def _listed(self, sentence: Sentence, found: Frame) -> Optional[tuple[Frame, ...]]:
        return sentence.frames_of(found.task or self.default_task, self.default_task)


def _lines(path: str, language: str) -> Iterator[_Line]:
    records = jsonl.load_lines(path)
    lines = (_Line(each, jsonl.sentences_of(each, at, language)) for at, each in records)
    return (line for line in lines if any(one.frames is not None for one in line.sentences))


def _words(sentence: Sentence, frame: Frame) -> set[int]:
    return {word for piece in frame.target for word in sentence.word_range(piece)}
