import json
import tarfile

import pytest
import spacy
import torch
from allennlp_models.structured_prediction import SemanticRoleLabelerPredictor
from safetensors.torch import load_file

from fsrl_plugins import load
from fsrl_plugins.errors import InputError
from fsrl_plugins.modules.one_pass.embedders import RoleSetEmbedder
from fsrl_plugins.modules.one_pass.text_vectors import Projection, mean_embeddings
from tests.support import (
    FIXTURES,
    FRAMENET,
    PROPBANK,
    allennlp,
    roles_of,
    train,
    train_propbank,
    write_lines,
)

DEV, ONTONOTES = PROPBANK / "dev.gold_conll", PROPBANK / "ontonotes.v4_gold_conll"
BOTH = FIXTURES / "archives/one_pass-format-2.tar.gz"
SMALL_BATCHES = {"data_loader.batch_sampler.batch_size": 8}
SALE = "Mara never sold the boat to Ivo."


@pytest.fixture(scope="module")
def parser(propbank_archive):
    return load(propbank_archive)


def test_a_frame_has_its_grammar_and_each_argument_its_description(parser):
    (frame,) = parser.parse(SALE)["frames"]
    keys = ("frame", "task", "lemma", "pos", "negated", "modal")
    assert [frame[key] for key in keys] == ["sell.01", "propbank", "sell", "VERB", True, None]
    assert [
        (a["role"], a["text"], a["core"], a.get("description")) for a in frame["arguments"]
    ] == [
        ("ARG0", "Mara", True, "seller"),
        ("ARGM-NEG", "never", False, None),
        ("ARG1", "the boat", True, "goods"),
        ("ARG2", "to Ivo", True, "buyer"),
    ]
    (frame,) = parser.parse("Ivo may eat the soup.")["frames"]
    assert (frame["negated"], frame["modal"]) == (False, "may")


def test_a_given_sense_need_not_be_listed_but_must_be_a_sense(parser):
    def parse(name):
        return parser.parse({"sentence": SALE, "targets": [{"text": "sold", "frame": name}]})

    (frame,) = parse("flog.03")["frames"]
    assert (frame["frame"], frame["arguments"][0]["description"]) == ("flog.03", "agent")
    with pytest.raises(InputError, match="'Commerce_sell' is no PropBank sense"):
        parse("Commerce_sell")


@pytest.mark.parametrize(("gold", "form"), [(DEV, "conll"), (ONTONOTES, "conll"), (DEV, "jsonl")])
def test_evaluate_reports_what_predict_and_score_give(tmp_path, gold, form):
    # A model that still errs tells the settings apart.
    archive = train_propbank(
        tmp_path / "run", 4, SMALL_BATCHES, "propbank_ontonotes", FSRL_DEV=gold
    )
    reported, scored = allennlp("evaluate", archive, gold).json, {}
    for given in ("frames", "targets", "nothing"):
        options = "--given", given, "--output-format", form, "--output-file", tmp_path / given
        assert allennlp("predict", archive, gold, *options).error is None
        scored[given] = allennlp("score", gold, tmp_path / given, "--breakdown").json
    assert 0 < reported["span_f1"] < 1
    for name, given, key in [
        ("span_f1", "frames", "span_f1"),
        ("given_targets_span_f1", "targets", "span_f1"),
        ("end_to_end_f1", "nothing", "f1"),
        ("sense_f1", "nothing", "sense_f1"),
    ]:
        assert reported[name] == pytest.approx(scored[given][key])
    compared = allennlp("compare", gold, gold, tmp_path / "frames", "--metric", "span_f1").json
    assert (compared["a"], compared["b"]) == (1, pytest.approx(reported["span_f1"]))
    assert "[missed]" in allennlp("show", tmp_path / "frames", "--gold", gold).stdout


def test_its_output_trains_and_a_role_outside_propbank_is_refused(parser, tmp_path):
    parse = parser.parse(SALE)
    train_propbank(tmp_path / "run", 1, FSRL_TRAIN=write_lines(tmp_path / "a.jsonl", parse))
    parse["frames"][0]["arguments"][0]["role"] = "A0"
    result = allennlp("evaluate", tmp_path / "run", write_lines(tmp_path / "b.jsonl", parse))
    assert "b.jsonl:1: 'A0' is no PropBank role" in result.error


def test_labels_of_another_task_are_refused_and_their_words_parsed(propbank_archive):
    error = allennlp("evaluate", propbank_archive, f"{FRAMENET}#dev").error
    assert "its labels are of the task frames, and the model's is propbank" in error
    for path in (f"{FRAMENET}#dev", FIXTURES / "conll/ud.conllu"):
        lines = allennlp("predict", propbank_archive, path).lines
        assert {frame["frame"][-3:] for line in lines for frame in line["frames"]} == {".01"}


def test_it_answers_as_allennlps_predictor_did(parser, propbank_archive):
    words = ["Mara", "never", "sold", "the", "boat", "to", "Ivo", "."]
    tags = ["B-ARG0", "B-ARGM-NEG", "B-V", "B-ARG1", "I-ARG1", "B-ARG2", "I-ARG2", "O"]
    description = SemanticRoleLabelerPredictor.make_srl_string(words, tags)
    wanted = {"verbs": [{"verb": "sold", "description": description, "tags": tags}], "words": words}
    assert parser.predict(sentence=SALE) == parser.predict_tokenized(words) == wanted
    options = "-", "--output-format", "allennlp"
    result = allennlp("predict", propbank_archive, *options, stdin=f"{SALE}\n\n".encode())
    assert result.lines == [wanted, {"verbs": [], "words": []}]
    assert "propbank-en" in allennlp("predict", BOTH, *options, "--tasks", "frames").error


def test_both_layers_come_from_one_pass_and_are_those_of_each_alone():
    both, rows = load(BOTH, tasks=["propbank", "frames"]), []
    transformer = both._model.encoder.transformer
    with transformer.register_forward_hook(
        lambda _, inputs, __: rows.append(len(inputs[1].lengths))
    ):
        parse = both.parse(SALE)
    assert rows == [1]
    alone = [load(BOTH, tasks=[task]).parse(SALE)["frames"] for task in ("propbank", "frames")]
    assert parse["frames"] == alone[0] + alone[1]
    assert [(each["frame"], each["negated"]) for each in parse["frames"]] == [
        ("sell.01", True),
        ("Commerce_sell", True),
    ]
    assert list(map(roles_of, both.parse(parse)["frames"])) == list(map(roles_of, parse["frames"]))

    nlp = spacy.blank("en")
    nlp.add_pipe("fsrl", config={"model": str(BOTH), "tasks": ["propbank", "frames"]})
    assert nlp(SALE)._.frames == parse["frames"]


def test_a_task_that_the_model_lacks_is_refused(propbank_archive):
    with pytest.raises(InputError, match=r"parses propbank, and was asked for \['frames'\]"):
        load(propbank_archive, tasks=["frames"])


def test_a_parser_can_gain_a_head_and_keep_its_frames(tmp_path, frame_parser_archive):
    own = "encoder.transformer.model.encoder.layer."
    model = {
        "type": "from_archive",
        "archive_file": str(frame_parser_archive),
        "encoder": {"own_layers": 1},
        "propbank": {"role_sets": str(PROPBANK), "hidden_dim": 16},
        "copies": {f"encoder.branches.{task}.transformer.": own for task in ("frames", "propbank")},
    }
    settings = {"model": model, "trainer.num_epochs": 1, "trainer.no_grad": ["model", "frames"]}
    data = {"FSRL_TRAIN": DEV, "FSRL_DEV": DEV, "FSRL_ROLE_SETS": PROPBANK}
    child = train("propbank_ewt", tmp_path, settings, **data)
    before, after = (
        load(each, tasks=["frames"]).parse(SALE) for each in (frame_parser_archive, child)
    )
    assert before == after
    assert json.loads((tmp_path / "metrics.json").read_text())["validation_gold_arguments"] > 0


def test_the_archive_keeps_how_a_text_becomes_a_vector(parser, propbank_archive):
    with tarfile.open(propbank_archive) as tar:
        (stored,) = torch.load(tar.extractfile("assets/propbank_projections.th"))["role_sets"]
    head = parser._model.heads.propbank
    (texts,) = RoleSetEmbedder.texts(head.lexicon)["role_sets"]
    pretrained = load_file(FIXTURES / "tiny_bert/model.safetensors")
    means = mean_embeddings(
        texts, parser.reader._wordpieces, pretrained["embeddings.word_embeddings.weight"]
    )
    wanted = head.embedder.role_sets.text_vectors
    torch.testing.assert_close(Projection(*stored)(means), wanted, atol=0.05, rtol=0)
