import random

import numpy
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from fsrl_plugins.modules.lstms import BiLstm, Pusher, StackLstm
from fsrl_plugins.modules.tree_lstm import TreeLstm
from fsrl_plugins.trees import depths
from tests.generators import random_heads
from tests.literal.parser import bilstm
from tests.literal.tree_lstm import literal_tree_lstm


@pytest.mark.parametrize("lengths", [[3, 400, 0, 20, 150, 400, 21], [0, 0], [5]])
def test_a_ragged_batch_equals_pushing_one_item_at_a_time(lengths):
    stack, items = StackLstm(3, 4, layers=2), torch.randn(6, 3)
    inputs = torch.randint(6, (len(lengths), max(lengths) + 2)).numpy()
    outputs = stack(items[inputs], numpy.array(lengths))
    pusher = Pusher(stack, items)
    state = pusher.empty(len(lengths))
    for depth in range(max(lengths) + 1):
        alive = torch.tensor(lengths) >= depth
        torch.testing.assert_close(outputs[alive, depth], state[alive, -1])
        state = pusher.push(state, inputs[:, depth])


def test_padding_does_not_reach_a_bilstm():
    module, rows = BiLstm(3, 4, layers=2), [torch.randn(length, 3) for length in (5, 1, 3)]
    outputs = module(pad_sequence(rows, True, 9.0), numpy.array([5, 1, 3]))
    for output, row in zip(outputs, rows, strict=True):
        torch.testing.assert_close(output[: len(row)], bilstm(module, row))


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_lstm_by_depth_equals_the_recursive_one(seed):
    trees = [random_heads(random.Random(seed), length) for length in (9, 1, 4)] + [[0, 1, 0]]
    module, rows = TreeLstm(3, 4), [torch.randn(len(heads), 3) for heads in trees]

    def pad(lists):
        return pad_sequence([torch.tensor(each) for each in lists], True, -1)

    outputs = module(pad_sequence(rows, True), pad(trees), pad(map(depths, trees)))
    for output, row, heads in zip(outputs, rows, trees, strict=True):
        torch.testing.assert_close(output[: len(row)], literal_tree_lstm(module, row, heads))
