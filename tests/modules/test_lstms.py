import copy
import random

import numpy
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence

from fsrl_plugins.modules.int8 import has_int8
from fsrl_plugins.modules.lstms import BiLstm, Pusher, StackLstm
from fsrl_plugins.modules.packing import Packing
from fsrl_plugins.modules.transition_parser.tree_lstm import TreeLstm
from fsrl_plugins.trees import depths
from tests.generators import random_heads
from tests.literal.parser import bilstm
from tests.literal.tree_lstm import literal_tree_lstm


@pytest.mark.parametrize("lengths", [[3, 400, 0, 20, 150, 400, 21], [0, 0], [5]])
def test_a_ragged_batch_equals_pushing_one_item_at_a_time(lengths):
    stack, items = StackLstm(3, 4, layers=2), torch.randn(6, 3)
    inputs = torch.randint(6, (len(lengths), max(lengths) + 2))
    outputs = stack(items[inputs], numpy.array(lengths))
    pusher = Pusher(stack, items)
    state = pusher.empty(len(lengths))
    for depth in range(max(lengths) + 1):
        alive = torch.tensor(lengths) >= depth
        torch.testing.assert_close(outputs[alive, depth], state[alive, -1])
        state = pusher.push(state, inputs[:, depth])


def in_int8(module):
    if not has_int8():
        pytest.skip("this processor has no quick int8")
    module = copy.deepcopy(module).eval()
    module.int8 = True
    return torch.no_grad()(module.forward), module


@pytest.mark.parametrize("lengths", [[3, 60, 0, 20, 60, 21], [0, 0], [1]])
@pytest.mark.parametrize("spread", [0.01, 1, 3])
def test_int8_stays_near_torchs_lstm_and_ignores_the_rest_of_the_batch(lengths, spread):
    stack, items = StackLstm(20, 32, layers=2), spread * torch.randn(6, 20)
    ids, lengths = torch.randint(6, (len(lengths), 61)), numpy.array(lengths)
    run, rounded = in_int8(stack)
    outputs = run(items[ids], lengths)
    for row, length in enumerate(lengths):
        own = outputs[row, : length + 1]
        exact = torch.cat([torch.zeros(1, 32), stack.lstm(items[ids[row]])[0]])
        torch.testing.assert_close(own, exact[: length + 1], atol=0.01, rtol=0)
        assert length == 0 or (own - exact[: length + 1]).abs().max() > 1e-5
        torch.testing.assert_close(own, run(items[ids[None, row]], length[None])[0, : length + 1])
    with torch.no_grad():
        pusher = Pusher(rounded, items)
        state = pusher.empty(1)
        for depth in range(lengths[0]):
            state = pusher.push(state, ids[:1, depth])
    torch.testing.assert_close(state[0, -1], outputs[0, lengths[0]])


def test_int8_follows_the_weights_and_leaves_training_exact():
    first, second = StackLstm(4, 8, layers=1), StackLstm(4, 8, layers=1)
    inputs = torch.randn(2, 5, 4), numpy.array([5, 5])
    run, stack = in_int8(first)
    before = run(*inputs)
    stack.load_state_dict(second.state_dict())
    assert torch.equal(loaded := run(*inputs), in_int8(second)[0](*inputs))
    assert not torch.allclose(loaded, before)

    outputs = stack.train()(*inputs)
    assert torch.equal(outputs, second(*inputs))
    outputs.sum().backward()
    torch.optim.AdamW(stack.parameters(), 0.1, fused=True).step()
    second.load_state_dict(stack.eval().state_dict())
    assert torch.equal(run(*inputs), in_int8(second)[0](*inputs))


def test_padding_does_not_reach_a_bilstm():
    module, rows = BiLstm(3, 4, layers=2), [torch.randn(length, 3) for length in (5, 1, 3)]
    outputs = module(pad_sequence(rows, True, 9.0), numpy.array([5, 1, 3]))
    for output, row in zip(outputs, rows, strict=True):
        torch.testing.assert_close(output[: len(row)], bilstm(module, row))
    packed = module.packed(torch.cat(rows), Packing(numpy.array([5, 1, 3]), outputs.device), "fp32")
    torch.testing.assert_close(packed, torch.cat([bilstm(module, row) for row in rows]))


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_lstm_by_depth_equals_the_recursive_one(seed):
    trees = [random_heads(random.Random(seed), length) for length in (9, 1, 4)] + [[0, 1, 0]]
    module, rows = TreeLstm(3, 4), [torch.randn(len(heads), 3) for heads in trees]

    def pad(lists):
        return pad_sequence([torch.tensor(each) for each in lists], True, -1)

    outputs = module(pad_sequence(rows, True), pad(trees), pad(map(depths, trees)))
    for output, row, heads in zip(outputs, rows, trees, strict=True):
        torch.testing.assert_close(output[: len(row)], literal_tree_lstm(module, row, heads))
