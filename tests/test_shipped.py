"""`frames-en` and `propbank-en`, the model in the package."""

import json
import tarfile

import pytest

from fsrl_plugins import load, to_rows
from fsrl_plugins.archive import locate
from tests.support import allennlp, roles_of, train, write_lines

PINNED = {
    "Mara sold the boat to Ivo.": (
        ("Commerce_sell", "sold"),
        [("Seller", "Mara"), ("Goods", "the boat"), ("Buyer", "to Ivo")],
    ),
    "They took the tent apart.": (
        ("Cause_to_fragment", "took the tent apart"),
        [("Agent", "They"), ("Whole_patient", "the tent")],
    ),
    "I didn’t buy the phone because the battery died.": (
        ("Causation", "because"),
        [("Effect", "I didn’t buy the phone"), ("Cause", "the battery died")],
    ),
}


@pytest.mark.parametrize(
    "overrides", [{}, {"model.int8": False, "model.encoder.transformer.precision": "fp32"}]
)
def test_its_output(overrides):
    for parse in load("frames-en", overrides=overrides).stream(list(PINNED)):
        found = [((f["frame"], f["target"]["text"]), roles_of(f)) for f in parse["frames"]]
        assert PINNED[parse["text"]] in found


@pytest.fixture(scope="module")
def both():
    return load("frames-en", tasks=["frames", "propbank"])


def frames_at(parser, text, word):
    return [frame for frame in parser.parse(text)["frames"] if frame["target"]["text"] == word]


@pytest.mark.parametrize(
    ("name", "frame"), [("frames-en", "Commerce_buy"), ("propbank-en", "buy.01")]
)
def test_each_name_gives_its_layer(name, frame):
    (line,) = allennlp("predict", name, "-", stdin=b"Pfizer did not buy Seagen.").lines
    assert {each["task"] for each in line["frames"]} == {name.removesuffix("-en")}
    assert (frame, True) in [(each["frame"], each["negated"]) for each in line["frames"]]


@pytest.mark.parametrize(
    ("text", "word", "grammar"),
    [
        ("Pfizer bought Seagen.", "bought", ["buy", "VERB", False, None]),
        ("The courier won't deliver it.", "deliver", ["deliver", "VERB", True, "wo"]),
        ("We may never reach the coast.", "reach", ["reach", "VERB", True, "may"]),
        ("i dont want a refund", "want", ["want", "VERB", True, None]),
        ("She left, but he did not notice.", "left", ["leave", "VERB", False, None]),
        ("The guests were not happy.", "happy", ["happy", "ADJ", True, None]),
        ("Both decisions surprised us.", "decisions", ["decision", "NOUN", False, None]),
    ],
)
def test_both_layers_give_a_targets_grammar(both, text, word, grammar):
    keys = ("lemma", "pos", "negated", "modal")
    assert [[frame[key] for key in keys] for frame in frames_at(both, text, word)] == [grammar] * 2


@pytest.mark.parametrize(
    ("text", "word", "sense"),
    [
        ("The agent rebooked my flight.", "rebooked", "rebook.01"),
        ("The intern dockerized our server.", "dockerized", "dockerize.01"),
    ],
)
def test_an_unlisted_verb_gets_a_sense_and_roles(both, text, word, sense):
    frame = frames_at(both, text, word)[-1]
    assert (frame["frame"], [role for role, _ in roles_of(frame)]) == (sense, ["ARG0", "ARG1"])


@pytest.mark.parametrize(
    "text",
    [
        "She gave the book to John.",
        "Did you give the keys to Ann?",
        'He shouted, "Give the parcel to Ann!"',
        "We lent our tent to Sam...",
    ],
)
def test_no_argument_takes_in_the_last_stop(both, text):
    ends = [each["end"] for frame in both.parse(text)["frames"] for each in frame["arguments"]]
    assert max(ends) == len(text.rstrip('.?!"'))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Kim gave the keys to Rob after work.", "Rob"),
        ("I lent my bike to Chase last week.", "Chase"),
        ("They promised to talk to Will and Hope.", "Hope"),
        ("The parcel belongs to Rob.", "Rob"),
        ("Please forward this to Sue before noon.", "Sue"),
    ],
)
def test_a_name_is_no_verb(both, text, name):
    assert frames_at(both, text, name) == []


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
def test_a_verb_is_one_in_any_case(both, case):
    frames = frames_at(both, case("Two men rob a bank in the city"), case("rob"))
    assert [frame["frame"] for frame in frames] == ["Robbery", "rob.01"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The engineer ablated the coating.", "ablated"),
        ("The lab centrifuged the samples.", "centrifuged"),
        ("They anodized the bracket.", "anodized"),
    ],
)
def test_where_no_frame_is_likely_there_is_none(both, text, word):
    assert [frame["task"] for frame in frames_at(both, text, word)] == ["propbank"]


def test_a_sentence_gets_the_same_parse_alone_and_in_any_batch(both):
    words = [
        "We",
        "lost",
        "two",
        "keys",
        "for",
        "the",
        "shed",
        ",",
        "and",
        "Ivo",
        "could",
        "not",
        "find",
        "them",
        "before",
        "dark",
    ]
    texts = [" ".join(words[:count]) + " ." for count in range(1, len(words))]
    for batched, text in zip(both.stream(texts), texts, strict=True):
        for found, wanted in zip(to_rows(batched), to_rows(both.parse(text)), strict=True):
            assert found == pytest.approx(wanted, abs=2e-4)


def test_it_is_small_and_holds_no_definition():
    assert locate("frames-en").stat().st_size < 40e6
    with tarfile.open(locate("propbank-en")) as tar:
        frames, role_sets = (
            json.load(tar.extractfile(f"assets/{name}.json")) for name in ("lexicon", "role_sets")
        )
    assert (len(frames), len(role_sets)) == (1221, 10693)
    assert not any(entry["definition"] for entry in frames + role_sets)
    assert not any(entry["role_definitions"] for entry in frames)


def test_it_learns_a_correction(tmp_path):
    roles = [("Seller", "Mara"), ("Goods", "the boat"), ("Money", "for a song")]
    arguments = [{"role": role, "text": text} for role, text in roles]
    frame = {"frame": "Commerce_sell", "target": {"text": "sold"}, "arguments": arguments}
    record = {"sentence": "Mara sold the boat for a song.", "frames": [frame]}
    data = write_lines(tmp_path / "mine.jsonl", record)
    settings = {"trainer.num_epochs": 1}
    archive = train("frame_parser/finetune", tmp_path / "run", settings, FSRL_TRAIN=data)
    before, after = (
        allennlp("predict", each, data).lines[0]["frames"][0] for each in ("frames-en", archive)
    )
    assert roles_of(before) != roles_of(after) == roles
    text = record["sentence"]
    assert load(archive, tasks=["propbank"]).parse(text) == load("propbank-en").parse(text)
