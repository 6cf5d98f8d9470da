"""
Moves arrays between the host and the device. The host makes every index, so it waits for the
device only where it must read a result, and work that is run `together` shares those waits.
"""

from collections.abc import Generator, Sequence
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import torch
from numpy import ndarray
from torch import Tensor

T = TypeVar("T")
# Yields the tensors that it needs to read, is sent them as arrays, and returns its result.
Steps: TypeAlias = Generator[Sequence[Tensor], Sequence[ndarray], T]


def send(array: ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    # A copy from ordinary memory could wait for the device's earlier work.
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def rows_at(tensor: Tensor, index: ndarray) -> Tensor:
    return tensor.index_select(0, send(index, tensor.device))


def fetch(tensors: Sequence[Tensor]) -> list[ndarray]:
    """Waits once for them all."""
    copies = [tensor.to("cpu", non_blocking=tensor.is_cuda) for tensor in tensors]
    if tensors[0].is_cuda:
        torch.cuda.current_stream(tensors[0].device).synchronize()
    return [copy.numpy() for copy in copies]


def together(*works: Steps[Any]) -> Steps[list[Any]]:
    results: list[Any] = [None] * len(works)
    answers: dict[int, Any] = dict.fromkeys(range(len(works)))
    while True:
        wanted = {}
        for index, answer in answers.items():
            try:
                wanted[index] = works[index].send(answer)
            except StopIteration as end:
                results[index] = end.value
        if not wanted:
            return results
        arrays = iter((yield [tensor for own in wanted.values() for tensor in own]))
        answers = {index: list(islice(arrays, len(own))) for index, own in wanted.items()}


@torch.no_grad()
def finish(work: Steps[T]) -> T:
    try:
        wanted = next(work)
        while True:
            wanted = work.send(fetch(wanted))
    except StopIteration as end:
        result: T = end.value
        return result
