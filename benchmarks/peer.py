"""Times allennlp-models' `srl_bert`: fp32 bert-base, with an untrained head."""

from allennlp.common.util import int_to_device
from allennlp.data import Token, Vocabulary
from allennlp_models.structured_prediction import SrlBert, SrlReader
from more_itertools import chunked

from benchmarks.common import seconds
from fsrl_plugins.annotations import Sentence

BERT = "google-bert/bert-base-uncased"
# OntoNotes has about this many BIO tags, and srl_bert's Viterbi pass depends on their number.
TAGS = ["O", *(f"{edge}-ARG{number}" for number in range(64) for edge in "BI")]


class SrlBertPeer:
    """
    What all the sentences' targets would take, in length-sorted batches of 32. It runs a sample of
    the batches, scaled by words. The making of its instances is not timed.
    """

    def __init__(self, sentences: list[Sentence], sampled_batches: int, cuda_device: int) -> None:
        reader, vocab = SrlReader(bert_model_name=BERT), Vocabulary()
        vocab.add_tokens_to_namespace(TAGS, "labels")
        peer = SrlBert(vocab, BERT).eval().to(int_to_device(cuda_device))
        targets = [(s, s.word_range(f.target[0])[0]) for s in sentences for f in s.frames]
        targets.sort(key=lambda target: len(target[0].words))
        groups = list(chunked(targets, 32))
        step = max(len(groups) // sampled_batches, 1)
        batches = [
            [
                reader.text_to_instance(
                    list(map(Token, s.tokens)), [int(i == verb) for i in range(len(s.words))]
                )
                for s, verb in group
            ]
            for group in groups[step // 2 :: step]
        ]
        scale = sum(len(s.words) for s, _ in targets) / sum(
            len(one["metadata"]["words"]) for batch in batches for one in batch
        )
        peer.forward_on_instances(batches[0])
        self.seconds = scale * seconds(lambda: list(map(peer.forward_on_instances, batches)))
