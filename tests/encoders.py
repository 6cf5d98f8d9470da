"""Tiny untrained encoders of other families than BERT, with tokenizers of their own kinds."""

import json
import string

import h5py
import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import (
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    RobertaTokenizer,
    XLMRobertaTokenizer,
    XLNetTokenizer,
)

from tests.support import TINY_BERT

ENCODERS = ["roberta", "xlm-roberta", "distilbert", "xlnet", "modernbert", "albert"]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def write_encoder(kind, folder):
    letters = [(piece, -1.0) for piece in "▁" + string.ascii_letters]
    if kind == "roberta":
        pieces = SPECIAL + sorted(ByteLevel.alphabet())
        tokenizer = RobertaTokenizer({piece: i for i, piece in enumerate(pieces)}, merges=[])
    elif kind == "xlm-roberta":
        tokenizer = XLMRobertaTokenizer([(piece, 0.0) for piece in SPECIAL] + letters)
    elif kind == "xlnet":
        special = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>"]
        tokenizer = XLNetTokenizer([(piece, 0.0) for piece in special] + letters)
    else:
        tokenizer = AutoTokenizer.from_pretrained(TINY_BERT)
    sizes = {
        "xlnet": {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 16},
        "distilbert": {"dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 16},
    }.get(kind) or {
        "hidden_size": 16,
        "num_hidden_layers": 2 if kind == "modernbert" else 1,
        "pad_token_id": tokenizer.pad_token_id,
        "num_attention_heads": 2,
        "intermediate_size": 16,
        "max_position_embeddings": 130,
        "type_vocab_size": 1,
    }
    AutoModel.from_config(
        AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    ).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def write_elmo(folder):
    """The two files of an ELMo, with random weights."""
    characters = {
        "activation": "relu",
        "embedding": {"dim": 4},
        "filters": [[1, 4]],
        "max_characters_per_token": 50,
        "n_characters": 262,
        "n_highway": 0,
    }
    lstm = {"cell_clip": 3, "proj_clip": 3, "dim": 6, "projection_dim": 4, "n_layers": 1}
    shapes = {"char_embed": (261, 4), "CNN/W_cnn_0": (1, 1, 4, 4), "CNN/b_cnn_0": (4,)}
    shapes |= {"CNN_proj/W_proj": (4, 4), "CNN_proj/b_proj": (4,)}
    for direction in (0, 1):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell0/LSTMCell"
        shapes |= {f"{cell}/W_0": (8, 24), f"{cell}/B": (24,), f"{cell}/W_P_0": (6, 4)}
    folder.mkdir()
    options = {"char_cnn": characters, "lstm": {**lstm, "use_skip_connections": True}}
    (folder / "options.json").write_text(json.dumps(options))
    with h5py.File(folder / "weights.hdf5", "w") as weights:
        for name, shape in shapes.items():
            weights[name] = torch.randn(shape).numpy()
    return folder
