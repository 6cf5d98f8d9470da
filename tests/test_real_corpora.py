"""Counts on the real corpora. docs/development.md says how to lay them out."""

import pytest

from fsrl_plugins.formats.conll import read_conll, rewrite_conll
from fsrl_plugins.formats.framenet import Release, read_framenet, read_lexicon
from fsrl_plugins.formats.propbank import read_propbank, read_role_sets, rewrite_propbank
from fsrl_plugins.metrics import DependencySrlScores, SpanSrlScores
from fsrl_plugins.propositions import propositions_of
from fsrl_plugins.transitions import Order, oracle, replay
from tests.support import allennlp

SPANISH = "conll2009-trial/CoNLL2009-ST-Spanish-trial.txt"
SEQUOIA = (
    "up-2.0/UP_French-Sequoia/fr_sequoia-up-{0}.conllup"
    "#up-2.0/UD_French-Sequoia-r2.9/fr_sequoia-ud-{0}.conllu"
)
# Sentences and predicates.
CONLL_COUNTS = {
    "up-1.0/UP_English-EWT/en_ewt-up-train.conllu": (12521, 40362),
    "up-1.0/UP_English-EWT/en_ewt-up-dev.conllu": (2002, 4977),
    "up-1.0/UP_English-EWT/en_ewt-up-test.conllu": (2077, 4799),
    "up-1.0/UP_Chinese/zh-up-dev.conllu": (500, 1257),
    "up-1.0/UP_Chinese/zh-up-test.conllu": (500, 1265),
    "up-1.0/UP_Finnish/fi-up-dev.conllu": (716, 1477),
    "up-1.0/UP_Finnish/fi-up-test.conllu": (648, 1451),
    "up-1.0/UP_French/fr-up-dev.conllu": (1596, 3043),
    "up-1.0/UP_French/fr-up-test.conllu": (298, 635),
    "up-1.0/UP_German/de-up-dev.conllu": (799, 1180),
    "up-1.0/UP_German/de-up-test.conllu": (977, 1317),
    "up-1.0/UP_Italian/it-up-dev.conllu": (489, 1009),
    "up-1.0/UP_Italian/it-up-test.conllu": (489, 1014),
    "up-1.0/UP_Portuguese-Bosque/pt_bosque-up-train.conllu": (938, 2071),
    "up-1.0/UP_Portuguese-Bosque/pt_bosque-up-test.conllu": (936, 2107),
    "up-1.0/UP_Spanish/es-up-dev.conllu": (1552, 3700),
    "up-1.0/UP_Spanish/es-up-test.conllu": (274, 847),
    SEQUOIA.format("train"): (2231, 3276),
    SEQUOIA.format("dev"): (412, 646),
    SEQUOIA.format("test"): (456, 609),
    SPANISH: (50, 190),
}


@pytest.fixture
def framenet(corpora):
    return corpora / "corpora/framenet_v17"


def test_the_lexicon(framenet):
    lexicon = read_lexicon(Release(str(framenet)))
    sizes = [len(entry.roles) for entry in lexicon.values()]
    assert (len(sizes), sum(sizes), max(sizes)) == (1221, 11428, 32)


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("train", (3425, 19904, 467, 34815, 1468)),
        ("dev", (328, 2309, 37, 4031, 169)),
        ("test", (1339, 6578, 143, 11293, 354)),
    ],
)
def test_the_full_text(framenet, split, expected):
    sentences = list(read_framenet(f"{framenet}#{split}"))
    frames = [frame for sentence in sentences for frame in sentence.frames]
    unlabelled = sum(frame.arguments is None for frame in frames)
    spans = sum(len(frame.arguments or ()) for frame in frames)
    roles = sum(len({each.role for each in frame.arguments or ()}) for frame in frames)
    assert (len(sentences), len(frames), unlabelled, spans, spans - roles) == expected


def test_the_exemplars_have_no_dev_or_test_sentence(framenet):
    if not (framenet / "lu").exists():
        pytest.skip("the release has no exemplars")

    def texts(split):
        return ["".join(one.text.lower().split()) for one in read_framenet(f"{framenet}#{split}")]

    exemplars = texts("exemplars")
    assert len(exemplars) == 173413
    assert not set(exemplars) & {*texts("dev"), *texts("test")}


@pytest.mark.parametrize("name", CONLL_COUNTS, ids=lambda name: name.rpartition("/")[2])
def test_each_conll_file_is_read_replayed_and_written(corpora, tmp_path, name):
    first, *rest = (str(corpora / part) for part in name.split("#"))
    path = "#".join([first, *rest])
    sentences = list(read_conll(path))
    structures = [(propositions_of(sentence), len(sentence.words)) for sentence in sentences]
    assert (len(sentences), sum(len(each) for each, _ in structures)) == CONLL_COUNTS[name]
    for order in Order:
        for propositions, length in structures:
            assert replay(oracle(propositions, length, order), length, order) == propositions
    (tmp_path / "out").write_text("".join(rewrite_conll(path, sentences)), encoding="utf-8")
    assert list(read_conll("#".join([str(tmp_path / "out"), *rest]))) == sentences


def test_semantic_f1_has_the_official_scorers_counts(corpora, scored):
    system = str(scored / "spanish-trial-system.txt")
    metric = DependencySrlScores()
    for found, gold in zip(read_conll(system), read_conll(str(corpora / SPANISH)), strict=True):
        metric(found.frames, gold.frames)
    assert vars(metric.arguments) == {"correct": 312, "predicted": 460, "gold": 406}
    assert vars(metric.official) == {
        "correct": 312 + 150,
        "predicted": 460 + 191,
        "gold": 406 + 190,
    }
    assert round(allennlp("score", corpora / SPANISH, system).json["semantic_f1"], 4) == 0.7410


@pytest.mark.parametrize(
    ("split", "expected"),
    [("train", (12542, 40482, 81383)), ("dev", (1974, 4977, 9580)), ("test", (2062, 4799, 9329))],
)
def test_each_file_of_spans_is_read_and_written(corpora, tmp_path, split, expected):
    path = str(corpora / f"propbank/ewt.{split}.gold_conll")
    sentences = list(read_propbank(path))
    frames = [frame for sentence in sentences for frame in sentence.frames]
    assert (len(sentences), len(frames), sum(len(each.arguments) for each in frames)) == expected
    (tmp_path / "out").write_text("".join(rewrite_propbank(path, sentences)), encoding="utf-8")
    assert list(read_propbank(str(tmp_path / "out"))) == sentences


def test_the_treebank_repeats_some_training_sentences_in_dev_and_test(corpora):
    train, *others = (
        [one.text for one in read_propbank(str(corpora / f"propbank/ewt.{split}.gold_conll"))]
        for split in ("train", "dev", "test")
    )
    assert [sum(map(set(train).__contains__, texts)) for texts in others] == [68, 94]


def test_the_role_sets(corpora):
    role_sets = read_role_sets(str(corpora / "propbank"))
    assert len(role_sets) == 10687 + 6  # Six light verbs have no role set of their own.
    assert role_sets["sell.01"].role_definitions["ARG2"] == "Buyer"
    assert role_sets["sell.01"].lexical_units == ("sell.v", "sale.n", "selling.n")


def test_span_f1_has_the_official_scorers_counts(scored):
    gold, system = (str(scored / f"ewt-400-{name}.gold_conll.gz") for name in ("gold", "system"))
    metric = SpanSrlScores()
    for found, wanted in zip(read_propbank(system), read_propbank(gold), strict=True):
        metric(found.frames, wanted.frames)
    assert vars(metric.official) == {"correct": 2035, "predicted": 2445, "gold": 2527}
    assert round(allennlp("score", gold, system).json["span_f1"], 4) == 0.8186
