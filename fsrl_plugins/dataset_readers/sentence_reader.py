"""What the readers share."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

from allennlp.data import DatasetReader, Instance

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.errors import InputError


class SentenceReader(DatasetReader):
    """
    A reader of annotated sentences. Each of its instances has a `sentence` field, and an `inputs`
    field whose length is its cost in a batch.

    # Parameters

    shard : `bool`, optional (default = `True`)
        Whether each process of a distributed run reads its own share. Configs turn this off for
        validation, so that every process reports the scores of the whole set.
    """

    prediction_batch_size = 32
    prediction_max_tokens = 2560

    def __init__(self, shard: bool = True, **kwargs: Any) -> None:
        super().__init__(
            manual_distributed_sharding=True, manual_multiprocess_sharding=True, **kwargs
        )
        if not shard:
            self._set_distributed_info(None)

    def read_sentences(self, path: str) -> Iterator[Sentence]:
        raise NotImplementedError

    def read_inputs(self, path: str) -> Iterator[Sentence]:
        """The sentences of `path`, with as much of their frames as the model may be told."""
        return self.read_sentences(path)

    def sentence_to_instances(self, sentence: Sentence, labelled: bool = False) -> list[Instance]:
        """Gold labels are read, for the loss, only if `labelled`."""
        raise NotImplementedError

    def _read(self, file_path: str | PathLike) -> Iterator[Instance]:
        share, shares = 0, 1
        if (process := self.get_distributed_info()) is not None:
            share, shares = process.global_rank, process.world_size
        if (worker := self.get_worker_info()) is not None:
            share, shares = share + shares * worker.id, shares * worker.num_workers
        annotated = (s for s in self.read_sentences(str(file_path)) if s.frames is not None)
        index = -1
        for index, sentence in enumerate(annotated):
            if index % shares == share:
                yield from self.sentence_to_instances(sentence, labelled=True)
        if index < 0:
            raise InputError("has no annotated sentence", str(file_path))
