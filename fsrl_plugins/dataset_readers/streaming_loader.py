import math
from itertools import islice
from typing import Any

from allennlp.data import BatchSampler, DataLoader, DatasetReader
from allennlp.data.data_loaders import MultiProcessDataLoader
from allennlp.data.dataset_readers.dataset_reader import DatasetReaderInput
from allennlp.nn.util import dist_reduce_sum


@DataLoader.register("streaming")
class StreamingLoader(MultiProcessDataLoader):
    """
    Holds a part of the data at a time. A schedule needs the number of batches in an epoch, which
    this estimates from the first part, so the data must be shuffled already.

    Registered as a `DataLoader` with name "streaming". It has the default's parameters too.

    # Parameters

    sentences_per_epoch : `int`
        An epoch goes on where the last one ended, and from the top when the data runs out.
    max_instances_in_memory : `int`, optional (default = `8192`)
    """

    def __init__(
        self,
        reader: DatasetReader,
        data_path: DatasetReaderInput,
        batch_sampler: BatchSampler,
        sentences_per_epoch: int,
        max_instances_in_memory: int = 8192,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            reader,
            data_path,
            batch_sampler=batch_sampler,
            max_instances_in_memory=max_instances_in_memory,
            **kwargs,
        )
        self.sentences_per_epoch = sentences_per_epoch
        if kwargs.get("batches_per_epoch") is None:
            part = list(islice(reader.read(data_path), max_instances_in_memory))
            batches, size = batch_sampler.get_num_batches(part), dist_reduce_sum(len(part))
            self.batches_per_epoch = math.ceil(sentences_per_epoch * batches / size)
