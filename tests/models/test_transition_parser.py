import json
import re
import shutil

import pytest
import spacy
from allennlp.common.testing import ModelTestCase
from spacy.language import Language

from fsrl_plugins import load
from fsrl_plugins.formats.conll import read_conll
from tests.encoders import write_elmo, write_encoder
from tests.support import FIXTURES, SMALL_PARSER, TINY_BERT, allennlp, roles_of, train, write_lines

CONLL = FIXTURES / "conll"
DEV = CONLL / "up1-english-dev.conllu"
QUICK = {**SMALL_PARSER, "trainer.num_epochs": 1}


class TestSaveAndLoad(ModelTestCase):
    def test_it_trains_saves_and_loads_with_a_gradient_for_every_weight(self, monkeypatch):
        # Sentences here have one predicate, and each lemma one sense, until this.
        text = (CONLL / "up1-english-train.conllu").read_text()
        text = re.sub(r"(?m)^(1\t[^\t]+\t)[^\t]+(\t.*\t)_(\t\S+)$", r"\1sell\2sell.02\3", text)
        path = self.TEST_DIR / "two.conllu"
        path.write_text(re.sub(r"(?m)^(\d.*\t)(\S+)$", r"\1\2\t\2", text))
        monkeypatch.setenv("FSRL_TRAIN", str(path))
        monkeypatch.setenv("FSRL_DEV", str(path))
        self.ensure_model_can_train_save_and_load(
            "training_configs/transition_upb.jsonnet",
            overrides=json.dumps({**QUICK, "data_loader.batch_sampler.shuffle": False}),
        )


def test_it_learns_and_score_agrees_with_evaluate(tmp_path, parser_archive):
    scores = allennlp("evaluate", parser_archive, DEV).json
    assert min(scores["f1"], scores["predicate_f1"], scores["sense_f1"]) > 0.85
    del scores["loss"]
    for name, form in (("out.conllu", "conll"), ("out.jsonl", "jsonl")):
        output = allennlp("predict", parser_archive, DEV, "--output-format", form).stdout
        (tmp_path / name).write_text(output)
        assert allennlp("score", DEV, tmp_path / name).json == scores


@pytest.mark.parametrize(
    ("config", "name", "labels"),
    [
        ("transition_conll09", "conll2009-dev.txt", 12),
        ("transition/transition_upb_de", "up1.conllu", 8),
        ("transition_upb", "up1-english-dev.conllu", 10),
    ],
)
def test_no_gold_label_reaches_a_prediction(tmp_path, config, name, labels):
    longer = {**SMALL_PARSER, "trainer.num_epochs": 30, "trainer.optimizer.lr": 0.02}
    archive = train(config, tmp_path / "run", longer, FSRL_TRAIN=CONLL / name)
    rows = [line.split("\t") for line in (CONLL / name).read_text().splitlines()]
    blanked = ["\t".join(row[:labels] + ["_"] * len(row[labels:])) for row in rows]
    (tmp_path / name).write_text("\n".join(blanked))
    # With its labels blanked, UP 1.0 is plain CoNLL-U, and is written back as that.
    for form in ("jsonl",) if name == "up1.conllu" else ("jsonl", "conll"):
        expected = allennlp("predict", archive, CONLL / name, "--output-format", form)
        assert ".01" in expected.stdout
        assert allennlp("predict", archive, tmp_path / name, "--output-format", form) == expected


def test_evaluate_is_not_told_the_predicates_unless_the_config_says_so(tmp_path, parser_archive):
    moved = tmp_path / "moved.conllu"
    text = re.sub(r"\w+\.01\tV", "_\t_", DEV.read_text())
    moved.write_text(re.sub(r"(punct\t_\t)_\t_", r"\1stop.01\tV", text))
    assert allennlp("evaluate", parser_archive, moved).json["predicate_f1"] == 0
    given = ("-o", '{"validation_dataset_reader.given_predicates": true}')
    assert allennlp("evaluate", parser_archive, moved, *given).json["predicate_f1"] == 1
    frames = [line["frames"] for line in allennlp("predict", parser_archive, moved, *given).lines]
    assert {(frame["frame"], frame["target"]["text"]) for (frame,) in frames} == {("..01", ".")}


def test_a_role_that_training_lacked_counts_as_a_miss(tmp_path, parser_archive):
    (tmp_path / "new.conllu").write_text(DEV.read_text().replace("ARG0", "ARG9"))
    before, after = (
        allennlp("evaluate", parser_archive, p).json for p in (DEV, tmp_path / "new.conllu")
    )
    assert (
        allennlp("evaluate", parser_archive, tmp_path / "new.conllu", "--extend-vocab").json
        == after
    )
    assert after["gold_arguments"] == before["gold_arguments"]
    assert after["recall"] < before["recall"] - 0.2


@pytest.mark.parametrize("beam_size", [1, 32])
def test_batching_changes_no_result(parser_archive, beam_size):
    def arguments(batch_size):
        predictor = load(
            parser_archive, overrides={"model.beam_size": beam_size}, batch_size=batch_size
        )
        frames = (frame for line in predictor.predict_corpus(str(DEV)) for frame in line["frames"])
        return [argument for frame in frames for argument in frame["arguments"]]

    assert arguments(1) == [pytest.approx(each, abs=2e-4) for each in arguments(64)]


def test_a_model_without_syntax_parses_plain_text(raw_text_archive):
    text = b"The teacher sold the boat to Ivo. Lena ate the soup.\n\n"
    document, empty = allennlp("predict", raw_text_archive, "-", stdin=text).lines
    assert [frame["frame"] for frame in document["frames"]] == ["sell.01", "eat.01"]
    assert roles_of(document["frames"][1]) == [("ARG0", "Lena"), ("ARG1", "soup")]
    assert empty == {"text": "", "sentences": [], "frames": []}


def test_given_targets_keep_their_order_and_an_unseen_lemma_gets_a_sense(raw_text_archive):
    targets = [{"text": "painted"}, {"text": "sold", "frame": "sell.07"}]
    record = {"sentence": "Mara sold the boat and painted the map.", "targets": targets}
    frames = load(raw_text_archive).predict_json(record)["frames"]
    assert [frame["frame"] for frame in frames] == ["paint.01", "sell.07"]


def test_it_learns_self_arcs_and_several_roles_in_a_cell(tmp_path):
    arguments = [{"role": role, "text": "Ivo"} for role in ("A0", "A1")] + [
        {"role": "A2", "text": "barber"}
    ]
    frames = [{"frame": "barber.01", "target": {"text": "barber"}, "arguments": arguments}]
    unlabelled = {"sentence": "Ivo the barber", "targets": [{"text": "barber"}]}
    records = [{"sentence": "Ivo the barber", "frames": frames}, *[unlabelled] * 3]
    path = write_lines(tmp_path / "own.jsonl", *records)
    longer = {**SMALL_PARSER, "trainer.num_epochs": 40, "trainer.optimizer.lr": 0.02}
    archive = train(
        "transition/transition_upb_words_alone", tmp_path / "run", longer, FSRL_TRAIN=path
    )
    (frame,) = load(archive).predict_json({"sentence": "Ivo the barber"})["frames"]
    assert roles_of(frame) == [("A0", "Ivo"), ("A1", "Ivo"), ("A2", "barber")]


@Language.component("test_fixture_syntax")
def fixture_syntax(doc):
    syntax = next(one.syntax for one in read_conll(str(DEV)) if one.tokens == [t.text for t in doc])
    for i, token in enumerate(doc):
        token.tag_, token.pos_, token.lemma_ = (
            syntax.tags[i],
            syntax.universal_tags[i],
            syntax.lemmas[i],
        )
        token.head, token.dep_ = doc[(syntax.heads[i] or i + 1) - 1], syntax.relations[i]
    return doc


def test_a_model_with_syntax_takes_it_from_spacy_or_says_what_is_missing(tmp_path, parser_archive):
    expected = allennlp("predict", parser_archive, DEV).lines
    path = write_lines(tmp_path / "in.jsonl", *({"tokens": line["tokens"]} for line in expected))
    error = allennlp("predict", parser_archive, path).error
    assert re.search("needs heads, relations, universal_tags: .*--spacy-model", error)

    pipeline = spacy.blank("en")
    pipeline.add_pipe("test_fixture_syntax")
    pipeline.to_disk(tmp_path / "spacy")
    assert (
        allennlp("predict", parser_archive, path, "--spacy-model", tmp_path / "spacy").lines
        == expected
    )


def train_and_reload(config, folder, data=DEV, sources=(), **variables):
    """Checks that the archive, without its `sources`, gives the loss that training saw."""
    archive = train(config, folder / "run", QUICK, FSRL_TRAIN=data, FSRL_DEV=data, **variables)
    for source in sources:
        shutil.rmtree(source)
    trained = json.loads((folder / "run/metrics.json").read_text())["best_validation_loss"]
    assert allennlp("evaluate", archive, data).json["loss"] == pytest.approx(trained, rel=1e-4)
    return archive


@pytest.mark.parametrize(
    "variant",
    [
        "vanilla",
        "no_action_attention",
        "no_role_attention",
        "no_characters",
        "no_tags",
        "no_trees",
        "left_to_right",
        "right_to_left",
        "given_predicates",
    ],
)
def test_each_ablation_trains_and_loads(tmp_path, variant):
    train_and_reload(f"transition/transition_upb_{variant}", tmp_path)


def test_up2_trains_and_loads(tmp_path):
    train_and_reload(
        "transition/transition_up2_fr", tmp_path, f"{CONLL}/up2.conllup#{CONLL}/ud.conllu"
    )


@pytest.mark.parametrize("kind", ["bert", "xlnet", "xlm-roberta"])
def test_a_contextual_encoder_is_kept_in_the_archive(tmp_path, kind):
    folder = tmp_path / "encoder"
    encoder = shutil.copytree(TINY_BERT, folder) if kind == "bert" else write_encoder(kind, folder)
    train_and_reload(
        "transition/transition_upb_bert", tmp_path, sources=[encoder], FSRL_ENCODER=encoder
    )
    assert not (tmp_path / "run/vocabulary/tags.txt").exists()


def test_elmo_is_kept_in_the_archive(tmp_path):
    elmo = write_elmo(tmp_path / "elmo")
    train_and_reload("transition/transition_upb_elmo", tmp_path, sources=[elmo], FSRL_ELMO=elmo)


def test_fasttext_vectors_cover_words_that_training_lacked(tmp_path):
    (tmp_path / "vectors").mkdir()
    rows = [f"{word} {f'{value} ' * 300}\n" for word, value in (("the", 0.5), ("zebra", 0.25))]
    (tmp_path / "vectors/cc.vec").write_text("2 300\n" + "".join(rows))
    archive = train_and_reload(
        "transition_upb",
        tmp_path,
        sources=[tmp_path / "vectors"],
        FSRL_VECTORS=tmp_path / "vectors/cc.vec",
    )
    model = load(archive)._model
    fixed = model.encoder.embedder.token_embedder_fixed_words.weight
    assert fixed[model.vocab.get_token_index("zebra", "fixed_words")].tolist() == [0.25] * 300
    assert fixed[model.vocab.get_token_index("the", "fixed_words")].tolist() == [0.5] * 300
    assert model.vocab.get_token_index("the") > 1
    assert model.vocab.get_token_index("to") > 1


def test_the_readers_order_must_be_the_models(tmp_path):
    config, order = (
        "training_configs/transition_upb.jsonnet",
        '{"dataset_reader.order": "left_to_right"}',
    )
    result = allennlp("train", config, "-s", tmp_path, "-o", order, FSRL_TRAIN=DEV)
    assert "`order` must be the model's" in result.error
