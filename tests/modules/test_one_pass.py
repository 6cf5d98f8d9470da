import copy

import numpy
import pytest
import torch
from torch import nn

from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.modules import int8
from fsrl_plugins.modules.attention import Attention
from fsrl_plugins.modules.int8 import Int8Linear, restore_weights, shrink_weights, use_int8
from fsrl_plugins.modules.one_pass.embedders import FrameEmbedder, rows_for
from fsrl_plugins.modules.one_pass.mixer import MixerLayer
from fsrl_plugins.modules.packing import Packing

CPU = torch.device("cpu")


@pytest.mark.parametrize("training", [True, False])
def test_the_packed_layer_equals_torchs_on_each_row_alone(training):
    layer = MixerLayer(8, heads=2, dropout=0)
    plain = nn.TransformerEncoderLayer(8, 2, 16, dropout=0, norm_first=True)
    plain.self_attn.in_proj_weight, plain.self_attn.in_proj_bias = layer.attend[1].parameters()
    plain.self_attn.out_proj = layer.merge[0]
    plain.linear1, plain.linear2 = layer.feed_forward[1], layer.feed_forward[3]
    words, roles = (Packing(numpy.array(each), CPU) for each in ([2, 9, 1], [1, 0, 20]))
    inputs, rows = torch.randn(33, 8), torch.tensor([*words.rows, *roles.rows])
    outputs = layer(inputs, Attention(layer.train(training), words, roles))
    for row in range(3):
        torch.testing.assert_close(outputs[rows == row], plain(inputs[rows == row]))


def test_lexicon_vectors_are_computed_once_and_never_stale():
    child = FrameEntry("B", {"y": "Core", "z": "Core"}, role_parents={"y": [("A", "x")]})
    lexicon = Lexicon.of([FrameEntry("A", {"x": "Core"}), child])
    features = FrameEmbedder.features(lexicon)
    embedder = FrameEmbedder(lexicon, features, rows_for(features), 4)
    assert (embedder.first_roles.tolist(), embedder.role_counts.tolist()) == ([0, 1], [1, 2])
    roles, ids = embedder.roles, numpy.arange(3)
    x, y, z = (set(row) for row in roles.features.tolist())
    assert len(x & y) > len(x & z) + 1

    calls = []
    roles.text.register_forward_hook(lambda *_: calls.append(1))
    before = roles.eval()(ids)
    assert torch.equal(roles(ids), before)
    assert len(calls) == 1
    roles.load_state_dict({name: torch.randn_like(v) for name, v in roles.state_dict().items()})
    torch.testing.assert_close(roles(ids), roles.train()(ids))


@pytest.fixture
def layers():
    plain = nn.Linear(256, 200).eval()
    use_int8(quick := copy.deepcopy(plain))
    if not isinstance(quick, Int8Linear):
        pytest.skip("this processor has no quick int8")
    return plain, quick


@torch.no_grad()
def test_int8_is_close_for_rows_of_any_size_and_whatever_their_neighbours(layers):
    plain, quick = layers
    # The first row would overflow sums of 16 bits, if the weights had 8.
    inputs = torch.cat([plain.weight[:1].sign(), torch.randn(6, 256)])
    inputs *= torch.logspace(3, -3, 7).unsqueeze(1)
    wanted, found = plain(inputs), quick(inputs)
    assert ((found - wanted).norm(dim=1) < 0.02 * wanted.norm(dim=1)).all()
    assert not torch.equal(found, wanted)
    assert torch.equal(quick(inputs[3]), found[3])
    torch.testing.assert_close(quick(torch.zeros(256)), plain.bias)
    assert torch.equal(copy.deepcopy(quick)(inputs), found)


def test_int8_follows_new_weights_and_leaves_training_exact(layers):
    plain, quick = layers
    inputs = torch.randn(3, 256)
    assert torch.equal(quick(inputs), plain(inputs))
    with torch.no_grad():
        before = quick(inputs)
        quick.load_state_dict({name: -each for name, each in plain.state_dict().items()})
        torch.testing.assert_close(quick(inputs), -before)


@pytest.mark.parametrize("library", ["onednn", "quantized"])
@torch.no_grad()
def test_without_torchs_private_operators_it_predicts_in_floats(monkeypatch, library):
    monkeypatch.setattr(torch.ops, library, object())
    monkeypatch.setattr(int8, "has_int8", int8.has_int8.__wrapped__)
    plain, inputs = nn.Linear(256, 200).eval(), torch.randn(20, 256)
    use_int8(same := copy.deepcopy(plain))
    assert torch.equal(same(inputs), plain(inputs))


def test_shrunk_weights_come_back_within_half_a_step():
    weights = {"large": torch.randn(256, 256), "small": torch.randn(4, 4)}
    stored = shrink_weights(weights)
    assert stored["large"].dtype == torch.int8
    restore_weights(stored)
    assert torch.equal(stored["small"], weights["small"])
    torch.testing.assert_close(stored, weights, rtol=0, atol=weights["large"].abs().max() / 126)
