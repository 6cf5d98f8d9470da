import pickle
from itertools import product

import pytest
from allennlp.data.dataset_readers.dataset_reader import DistributedInfo, WorkerInfo
from transformers import AutoTokenizer

from fsrl_plugins.dataset_readers import FrameNetReader, LengthSampler, PairIndexer
from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.modules.crf.cross_encoder import Marker
from tests.support import FRAMENET, TINY_BERT

MARKS = dict(zip(Marker, ["<t>", "</t>", "<f>", "</f>", "<r>", "</r>"], strict=True))


@pytest.fixture(scope="module")
def reader():
    return FrameNetReader(FRAMENET, PairIndexer(TINY_BERT))


def instance(reader, text, *arguments, target="walked"):
    frame = {"frame": "Self_motion", "target": {"text": target}}
    frame["arguments"] = [{"role": role, "text": words} for role, words in arguments]
    (sentence,) = parse_record({"sentence": text, "frames": [frame]})
    return reader.sentence_to_instances(sentence, labelled=True)[0]


def pieces_of(instance):
    tokenizer = AutoTokenizer.from_pretrained(TINY_BERT)
    pieces = instance["inputs"].arrays["pieces"].tolist()
    return [MARKS.get(piece) or tokenizer.convert_ids_to_tokens(piece) for piece in pieces]


def covered(instance, name):
    pieces = pieces_of(instance)
    return [" ".join(pieces[first : last + 1]) for first, last in instance["inputs"].arrays[name]]


def test_the_pair_is_laid_out_as_in_the_paper(reader):
    one = instance(reader, "Bo walked today", ("Time", "today"), ("Self_mover", "Bo"))
    assert " ".join(pieces_of(one)) == (
        "[CLS] b ##o <t> walked </t> today [SEP] <f> self motion </f> | a <r> self mover </r> "
        "goes from a <r> source </r> to a <r> goal </r> unaided . | <r> time </r> [SEP]"
    )
    assert one["inputs"].arrays["type_ids"].tolist() == [0] * 8 + [1] * 28
    assert covered(one, "words") == ["[CLS]", "b ##o", "walked", "today"]
    assert covered(one, "slots") == ["self mover", "source", "goal", "time"]
    assert one["labels"].arrays["spans"].tolist() == [[1, 1], [0, 0], [0, 0], [3, 3]]


def test_a_long_pair_loses_definition_and_keeps_every_slot_and_word(reader):
    one = instance(reader, "Ivo walked" + " today" * 93)
    assert len(one["inputs"]) <= 126
    assert "unaided" not in pieces_of(one)
    assert "goes" in pieces_of(one)
    assert covered(one, "slots") == ["self mover", "source", "goal", "time"]
    assert len(covered(one, "words")) == 1 + 95


def test_a_longer_sentence_keeps_the_words_around_the_target(reader):
    text = "Mara " + "a " * 500 + "Ivo walked" + " a" * 500
    one = instance(reader, text, ("Self_mover", "Ivo"), ("Source", "Mara"))
    (first, _), out_of_reach, *_ = one["labels"].arrays["spans"].tolist()
    assert len(one["inputs"]) == 126
    assert (covered(one, "words")[first], out_of_reach) == ("ivo", [-1, -1])


def test_text_cannot_spell_a_special_piece_and_every_word_has_a_few_pieces(reader):
    tokens = ["[SEP]", "<t>", "walked", "\u200b", "x" * 90]
    record = {"tokens": tokens, "targets": [{"text": "walked", "frame": "Self_motion"}]}
    (one,) = reader.sentence_to_instances(*parse_record(record))
    words = covered(one, "words")
    assert words[1:5] == ["[ s ##e ##p ]", "< t >", "walked", "[UNK]"]
    assert len(words[5].split()) == 16


def test_processes_and_workers_share_out_every_instance_once(reader):
    def places(reader):
        return [one["sentence"].metadata.place for one in reader.read(f"{FRAMENET}#dev")]

    shares = []
    for rank, worker in product(range(2), range(3)):
        own = pickle.loads(pickle.dumps(reader))
        own._set_distributed_info(DistributedInfo(2, rank))
        own._set_worker_info(WorkerInfo(3, worker))
        shares.append(places(own))
    assert [len(share) for share in shares] == [5] * 6
    assert sorted(place for share in shares for place in share) == sorted(places(reader))


def test_packed_batches_count_no_padding():
    instances = [{"inputs": "a" * length} for length in (6, 1, 2, 1, 11, 4)]
    batches = LengthSampler(9, 10, count_padding=False).get_batch_indices(instances)
    assert list(batches) == [[1, 3, 2, 5], [0], [4]]


@pytest.mark.parametrize("max_tokens", [1, 200, None])
def test_batches_are_never_empty_or_too_big_and_lose_nothing(reader, max_tokens):
    instances = list(reader.read(f"{FRAMENET}#dev"))
    sampler = LengthSampler(7, max_tokens, shuffle=True)
    batches = list(sampler.get_batch_indices(instances))
    assert len(batches) == sampler.get_num_batches(instances)
    assert sorted(index for batch in batches for index in batch) == list(range(30))
    for batch in batches:
        tokens = len(batch) * max(len(instances[index]["inputs"]) for index in batch)
        assert len(batch) == 1 or (len(batch) <= 7 and tokens <= (max_tokens or tokens))
