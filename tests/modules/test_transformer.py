import shutil

import pytest
import torch
from transformers import AutoModel

from fsrl_plugins.errors import InputError
from fsrl_plugins.modules import attention
from fsrl_plugins.modules import dropout as quick
from fsrl_plugins.modules.hardware import autocast, has_bf16
from fsrl_plugins.modules.transformer import Transformer
from tests.encoders import ENCODERS, write_encoder
from tests.support import TINY_BERT

PIECES = torch.tensor([[2, 50, 60, 70, 3], [2, 80, 3, 0, 0]])


def encode(transformer):
    return transformer.padded(transformer.embeddings(PIECES), PIECES > 0)[PIECES > 0]


@pytest.mark.parametrize("kind", ["bert", "electra", *ENCODERS])
def test_it_equals_the_plain_model_and_orders_its_weights_alike(tmp_path, kind):
    plain = AutoModel.from_pretrained(write_encoder(kind, tmp_path))
    ours = Transformer(str(tmp_path), "fp32").eval()
    pieces, mask = PIECES % 40 + 5, PIECES > 0
    expected = plain(pieces, attention_mask=mask.long()).last_hidden_state
    torch.testing.assert_close(ours.padded(ours.embeddings(pieces), mask)[mask], expected[mask])
    # A checkpoint's optimiser knows the weights by their order.
    names = [name for name, _ in plain.named_parameters() if "pooler" not in name]
    assert [name for name, _ in ours.model.named_parameters()] == names


def test_it_reads_type_ids_as_the_plain_model_does():
    ours, types, mask = Transformer(TINY_BERT, "fp32").eval(), PIECES % 2, PIECES > 0
    expected = AutoModel.from_pretrained(TINY_BERT)(PIECES, mask, types).last_hidden_state
    found = ours.padded(ours.embeddings(PIECES), mask, types)
    torch.testing.assert_close(found[mask], expected[mask])


def test_training_attention_differs_only_by_its_dropout(monkeypatch):
    transformer, rates = Transformer(TINY_BERT, "fp32"), []
    expected = encode(transformer.eval())
    for module in (quick, attention):
        monkeypatch.setattr(module, "dropout", lambda inputs, rate: rates.append(rate) or inputs)
    torch.testing.assert_close(encode(transformer.train()), expected)
    # After the embeddings, and three times in each of the two layers.
    assert rates == [0.1] * 7


def test_quick_dropout_has_the_right_rate_and_mean_and_follows_the_seed():
    ones = torch.ones(301, 333)
    dropped = quick.dropout(ones, 0.3)
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert not torch.equal(quick.dropout(ones, 0.3), dropped)
    torch.manual_seed(0)
    assert torch.equal(quick.dropout(ones, 0.3), dropped)


def test_a_half_precision_checkpoint_trains_in_fp32(tmp_path):
    shutil.copytree(TINY_BERT, tmp_path, dirs_exist_ok=True)
    AutoModel.from_pretrained(TINY_BERT).half().save_pretrained(tmp_path)
    assert {each.dtype for each in Transformer(str(tmp_path)).parameters()} == {torch.float32}


def test_bf16_is_close_to_fp32_and_gives_fp32():
    half, full = (encode(Transformer(TINY_BERT, each).eval()) for each in ("bf16", "fp32"))
    assert not torch.equal(half, full)
    torch.testing.assert_close(half, full, atol=0.1, rtol=0)


@pytest.mark.parametrize("feature", ["avx512_bf16", "amx_bf16", "avx2"])
def test_bf16_is_chosen_only_where_the_processor_has_it(monkeypatch, feature):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {feature: True})
    has_bf16.cache_clear()
    with autocast(torch.device("cpu"), "auto"):
        enabled = torch.is_autocast_enabled("cpu")
    has_bf16.cache_clear()
    assert enabled == (feature != "avx2")


def test_a_folder_with_no_encoder_gets_one_line(tmp_path):
    with pytest.raises(InputError, match=r"\A[^\n]*cannot load this encoder[^\n]*\Z"):
        Transformer(str(tmp_path))
