from typing import Any

import numpy
import torch
from allennlp.data.fields import Field
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fsrl_plugins.modules import PADDING


class ArraysField(Field[dict[str, Tensor]]):
    """
    Named arrays of integers, each padded with -1 along its first dimension. Its length is the
    first array's. One field of small arrays takes far less memory and time than many fields.
    """

    __slots__ = ["arrays"]

    def __init__(self, **arrays: Any) -> None:
        self.arrays = {name: numpy.asarray(rows, numpy.int32) for name, rows in arrays.items()}

    def __len__(self) -> int:
        return len(next(iter(self.arrays.values())))

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array) for name, array in self.arrays.items()}

    def batch_tensors(self, tensor_list: list[dict[str, Tensor]]) -> dict[str, Tensor]:
        return {
            name: pad_sequence([tensors[name] for tensors in tensor_list], True, PADDING).long()
            for name in self.arrays
        }

    def human_readable_repr(self) -> dict[str, list]:
        return {name: array.tolist() for name, array in self.arrays.items()}
