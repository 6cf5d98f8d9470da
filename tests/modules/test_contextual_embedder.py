import torch
from allennlp.data import Batch, Instance, Token, Vocabulary
from allennlp.data.fields import TextField

from fsrl_plugins.dataset_readers import ContextualIndexer
from fsrl_plugins.modules.transformer import Transformer
from fsrl_plugins.modules.transition_parser.contextual_embedder import ContextualEmbedder
from tests.support import TINY_BERT


def test_a_long_sentence_takes_several_windows_in_any_batch():
    indexers = {"bert": ContextualIndexer(TINY_BERT)}
    embedder = ContextualEmbedder(Transformer(TINY_BERT, "fp32")).eval()

    def embed(*sentences):
        batch = Batch(
            Instance({"words": TextField(list(map(Token, s)), indexers)}) for s in sentences
        )
        batch.index_instances(Vocabulary())
        return embedder(**batch.as_tensor_dict()["words"]["bert"])

    # A window holds 124 pieces beside [CLS] and [SEP].
    first, second, short = ["the", "xy"] * 41 + ["a"], ["boat", "qqq", "sold"], ["Mara", "ran"]
    long, padded = embed(first + second, short)
    torch.testing.assert_close(long, torch.cat([embed(first)[0], embed(second)[0]]))
    torch.testing.assert_close(padded[:2], embed(short)[0])
