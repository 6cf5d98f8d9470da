import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.annotations import Span
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.jsonl import with_frames
from fsrl_plugins.formats.records import parse_record

SENTENCE = "Mara gave it up with it."


def test_text_is_split_as_framenet_splits_it():
    (sentence,) = parse_record({"sentence": " I don't  like\tthe U.S. navy. Really!"})
    assert sentence.tokens == ["I", "do", "n't", "like", "the", "U.S.", "navy", ".", "Really", "!"]


def test_tokens_fix_the_words():
    (alone,) = parse_record({"tokens": ["New York", "", "don't"]})
    (located,) = parse_record(
        {"sentence": "New York\tdon't.", "tokens": ["New York", "don't", "."]}
    )
    assert (alone.text, alone.tokens) == ("New York  don't", ["New York", "don't"])
    assert located.words == ((0, 8), (9, 14), (14, 15))


def test_a_document_gives_each_target_to_its_sentence():
    record = {"text": "It rained.  Mara sold it. Fine.", "targets": [{"text": "sold"}]}
    sentences = parse_record(record)
    assert [len(sentence.frames) for sentence in sentences] == [0, 1, 0]
    output = with_frames(record, sentences)
    assert [each["text"] for each in output["sentences"]] == [
        "It rained.",
        "Mara sold it.",
        "Fine.",
    ]
    assert parse_record(output) == sentences


def test_a_target_is_never_cut_by_a_word_or_sentence_boundary():
    (sentence,) = parse_record(
        {"text": "Yahoo! Inc. resold it", "targets": [{"start": 0, "end": 11}, {"text": "sold"}]}
    )
    assert sentence.tokens[-3:] == ["re", "sold", "it"]


def test_output_is_input_with_pieces_and_unlabelled_roles():
    target = {"pieces": [{"text": "gave"}, {"text": "up"}]}
    frames = [{"target": target, "arguments": [{"role": "Agent", "text": "Mara"}]}]
    frames += [{"target": {"text": "with"}}, {"target": {"text": "Mara"}, "arguments": []}]
    record = {"id": [7], "sentence": SENTENCE, "frames": frames}
    (sentence,) = parse_record(record)
    assert sentence.frames[0].target == (Span(5, 9), Span(13, 15))
    assert [frame.arguments for frame in sentence.frames[1:]] == [None, ()]
    output = with_frames(record, [sentence])
    assert (output["id"], output["frames"][0]["target"]["text"]) == ([7], "gave it up")
    assert parse_record(output) == [sentence]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({}, "needs `sentence`, `tokens` or `text`"),
        ({"sentence": 3}, "`sentence` must be a string"),
        ({"tokens": "a b"}, "`tokens` must be a list"),
        ({"tokens": ["a", 1]}, "each item of `tokens` must be a string"),
        ({"sentence": "a b", "tokens": ["b"]}, "token 'b' is not the next word"),
        ({"sentence": "a b", "tokens": ["a"]}, "`tokens` ends at character 1"),
        ({"sentence": "a\ud83d"}, "character 1 is half of a surrogate pair"),
        ({"text": "a" * 1_000_001}, "over the limit"),
    ],
)
def test_a_bad_record_names_the_cause(record, message):
    with pytest.raises(InputError, match=f"^here: .*{message}"):
        parse_record(record, "here")


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"start": 20, "end": 99}, "20 to 99 is empty or outside"),
        ({"start": -1, "end": 3}, "outside"),
        ({"start": 4, "end": 5}, "is in no word"),
        ({}, "needs `start` and `end`, or its `text`"),
        ({"start": 5.0, "end": 8.5}, "`end` must be a whole number"),
        ({"start": 5}, "`end` is missing"),
        ({"start": True, "end": 4}, "`start` must be a whole number"),
        ({"start": 5, "end": 8, "text": "gave"}, "is 'gav', not 'gave'"),
        ({"text": "it"}, "occurs 2 times"),
        ({"text": "sold"}, "does not occur"),
        ({"text": "gave", "frame": 1}, "`frame` must be a string"),
    ],
)
def test_a_bad_target_names_the_cause(target, message):
    with pytest.raises(InputError, match=message):
        parse_record({"sentence": SENTENCE, "targets": [target]})


@given(st.text(), st.sampled_from(["sentence", "text"]))
def test_the_words_are_all_of_the_text_but_its_spaces(text, key):
    words = [word for sentence in parse_record({key: text}) for word in sentence.tokens]
    assert "".join(words) == "".join(text.split())


KEYS = [
    "sentence",
    "sentences",
    "text",
    "tokens",
    "targets",
    "frames",
    "target",
    "start",
    "end",
    "pieces",
]
VALUES = st.recursive(
    st.none() | st.integers(-1, 6) | st.sampled_from(["", " ", "a", "a b. C"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_record_is_read_or_refused_and_never_crashes(record):
    record = {"text": "a b. C", **record}
    try:
        assert "frames" in with_frames(record, parse_record(record))
    except InputError as error:
        assert "\n" not in str(error)


def test_targets_and_frames_together_lose_no_label():
    sold = {"frame": "Commerce_sell", "target": {"text": "sold"}}
    sold["arguments"] = [{"role": "Seller", "text": "Mara"}]
    record = {"sentence": "Mara sold it and ran.", "frames": [sold]}
    (alone,) = parse_record(record)[0].frames
    for targets, others in (([{"text": "sold"}], 0), ([{"text": "ran"}], 1), ([], 0)):
        frames = parse_record(record | {"targets": targets})[0].frames
        assert (frames[-1], len(frames)) == (alone, 1 + others)
    with pytest.raises(InputError, match="'Giving' in `targets` and 'Commerce_sell' in `frames`"):
        parse_record(record | {"targets": [{"text": "sold", "frame": "Giving"}]})


def test_no_word_is_in_two_sentences():
    def spans(*edges):
        return {"text": "Mara sold it.", "sentences": [{"start": a, "end": b} for a, b in edges]}

    with pytest.raises(InputError, match="at 0 and 5 overlap"):
        parse_record(spans((0, 9), (5, 13)))
    assert [one.tokens for one in parse_record(spans((0, 7), (7, 9)))] == [["Mara", "so"], ["ld"]]


def test_a_record_may_label_only_some_targets():
    record = {"sentence": "Mara ran.", "frames": []}
    assert parse_record(record)[0].all_targets
    assert not parse_record(record | {"all_targets": False})[0].all_targets
