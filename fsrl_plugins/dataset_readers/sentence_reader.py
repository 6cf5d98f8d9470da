"""What the readers share."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from os import PathLike
from typing import Any

from allennlp.data import DatasetReader, Instance

from fsrl_plugins.annotations import Sentence, Task
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.any_sentences import overlap_with
from fsrl_plugins.formats.passages import nothing_annotated


class SentenceReader(DatasetReader):
    """
    A reader of annotated sentences. Each of its instances has a `sentence` field, and an `inputs`
    field whose length is its cost in a batch.

    # Parameters

    shard : `bool`, optional (default = `True`)
        Whether each process of a distributed run reads its own share. Configs turn this off for
        validation, so that every process reports the scores of the whole set.
    """

    tasks: list[Task]
    language = "en"
    prediction_batch_size = 32
    prediction_max_tokens = 2560
    pads_tokens = True

    def __init__(self, shard: bool = True, **kwargs: Any) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if not shard:
            self._set_distributed_info(None)

    @property
    def known_tasks(self) -> list[Task]:
        return self.tasks

    def set_tasks(self, tasks: Sequence[str]) -> None:
        if not tasks or not set(tasks) <= set(self.known_tasks):
            known = " and ".join(self.known_tasks) or "nothing"
            raise InputError(f"this model parses {known}, and was asked for {list(tasks)}")
        self.tasks = list(dict.fromkeys(map(Task, tasks)))

    def read_sentences(self, path: str) -> Iterator[Sentence]:
        raise NotImplementedError

    def read_inputs(self, path: str) -> Iterator[Sentence]:
        """The sentences of `path`, with as much of their frames as the model may be told."""
        return self.read_sentences(path)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        """Gold labels are read, for the loss, only if `labelled`."""
        raise NotImplementedError

    def _read(self, file_path: str | PathLike | dict[str, Any]) -> Iterator[Instance]:
        share, shares = 0, 1
        if (process := self.get_distributed_info()) is not None:
            share, shares = process.global_rank, process.world_size
        if (worker := self.get_worker_info()) is not None:
            share, shares = share + shares * worker.id, shares * worker.num_workers
        sentences = (
            self._mixed(file_path)
            if isinstance(file_path, dict)
            else self._annotated(str(file_path))
        )
        for index, sentence in enumerate(sentences):
            if index % shares == share:
                yield from self.sentence_to_instances(sentence, labelled=True)

    def _mixed(self, paths: dict[str, Any]) -> Iterator[Sentence]:
        """
        Reads `streamed` once, in order, without what overlaps the paths of `held_out`. `mixed_in`
        goes round, to make up its `share`.
        """
        gold, share = paths.get("mixed_in"), paths.get("share", 0)
        known = {"streamed", "mixed_in", "share", "held_out"}
        if not ({"streamed"} <= set(paths) <= known and (gold is None or 0 < share < 1)):
            raise InputError("a mixture has `streamed`, `mixed_in`, and a `share` between 0 and 1")
        streamed = self._annotated(paths["streamed"])
        if paths.get("held_out"):
            overlap = overlap_with(paths["held_out"], self.language)
            streamed = (one for one in streamed if one.tokens not in overlap)
        if gold is None:
            yield from streamed
            return
        kept = list(self._annotated(gold))
        random.Random(0).shuffle(kept)
        again, owed = cycle(kept), 0.0
        for sentence in streamed:
            yield sentence
            count, owed = divmod(owed + share / (1 - share), 1)
            yield from islice(again, int(count))

    def _annotated(self, path: str) -> Iterator[Sentence]:
        is_empty, others = True, set()
        for sentence in self.read_sentences(path):
            if any(sentence.frames_of(task, self.tasks[0]) is not None for task in self.tasks):
                is_empty = False
                yield sentence
            else:
                others |= {str(frame.task or sentence.task) for frame in sentence.frames or ()}
        if is_empty and others:
            held, wanted = " and ".join(sorted(others)), " and ".join(self.tasks)
            raise InputError(
                f"its labels are of the task {held}, and the model's is {wanted}", path
            )
        if is_empty:
            raise nothing_annotated(path)
