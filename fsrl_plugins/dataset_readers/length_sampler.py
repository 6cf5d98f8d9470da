import math
import random
from collections.abc import Iterator, Sequence
from typing import Optional

from allennlp.common.util import is_distributed
from allennlp.data import BatchSampler, Instance
from torch import distributed

from fsrl_plugins.modules.hardware import batch_scale, device_in_use


@BatchSampler.register("by_length")
class LengthSampler(BatchSampler):
    """
    Batches instances of nearly equal length, so that almost nothing is padding.

    Registered as a `BatchSampler` with name "by_length".

    # Parameters

    batch_size : `int`
        The most instances in a batch.
    max_tokens : `int`, optional
        The most tokens in a batch. This bounds memory.
    shuffle : `bool`, optional (default = `False`)
        Whether to shuffle the batches, and the instances of equal length among them. In
        a distributed run, this also makes every process take the same number of batches.
    min_batches : `int`, optional (default = `1`)
        An epoch goes through the instances as many times as it takes to make so many batches.
    follow_device : `bool`, optional (default = `False`)
        Whether both limits grow with the free memory of a GPU that is in use. That is for
        validation: in training it would change the size of a step, and so the result.
    count_padding : `bool`, optional (default = `True`)
        Whether padding counts towards `max_tokens`. A model that packs its tokens needs none.
    """

    def __init__(
        self,
        batch_size: int,
        max_tokens: Optional[int] = None,
        shuffle: bool = False,
        min_batches: int = 1,
        follow_device: bool = False,
        count_padding: bool = True,
    ) -> None:
        self._count_padding = count_padding
        self._min_batches, self._follow_device = min_batches, follow_device
        self.batch_size, self.max_tokens, self.shuffle = batch_size, max_tokens, shuffle
        self._agreed_count: Optional[int] = None

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterator[list[int]]:
        batches = self._batches(instances, self.shuffle)
        if self.shuffle:
            random.shuffle(batches)
        return iter(batches)

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        return len(self._batches(instances, shuffle=False))

    def _batches(self, instances: Sequence[Instance], shuffle: bool) -> list[list[int]]:
        lengths = [len(instance["inputs"]) for instance in instances]
        order = list(range(len(instances)))
        if shuffle:
            random.shuffle(order)
        scale = batch_scale(device_in_use()) if self._follow_device else 1
        most, most_tokens = scale * self.batch_size, scale * (self.max_tokens or math.inf)
        batches: list[list[int]] = []
        tokens = 0
        for index in sorted(order, key=lengths.__getitem__):
            count, length = len(batches[-1]) + 1 if batches else 1, lengths[index]
            tokens = count * length if self._count_padding else tokens + length
            if not batches or count > most or tokens > most_tokens:
                batches.append([])
                tokens = length
            batches[-1].append(index)
        if self.shuffle and is_distributed():
            self._match_other_processes(batches)
        return batches * -(-self._min_batches // max(len(batches), 1))

    def _match_other_processes(self, batches: list[list[int]]) -> None:
        """AllenNLP ends an epoch when one process runs out, and would drop the others' batches."""
        if self._agreed_count is None:
            counts = [0] * distributed.get_world_size()
            distributed.all_gather_object(counts, len(batches))
            self._agreed_count = max(counts)
        while 0 < len(batches) < self._agreed_count and len(largest := max(batches, key=len)) > 1:
            batches.append(largest[len(largest) // 2 :])
            del largest[len(largest) // 2 :]
