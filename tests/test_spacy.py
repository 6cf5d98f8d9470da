import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
import torch
from spacy import displacy
from spacy.matcher import Matcher
from spacy.tokens import Doc, DocBin
from spacy.tokens.underscore import Underscore

from fsrl_plugins import load
from fsrl_plugins.errors import InputError
from fsrl_plugins.text.spacy_syntax import sentences_of
from fsrl_spacy import frames_of
from tests.support import FIXTURES, ROOT, roles_of

TEXT = "Mara sold the boat.\n\nIvo ate the soup."


def pipeline_with(model, **config):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("fsrl", config={"model": str(model), **config})
    return pipeline


def labels(doc):
    for frame in doc._.frames:
        for span in (frame["target"], *frame["arguments"]):
            assert doc.text[span["start"] : span["end"]] == span["text"]
    return [(frame["frame"], roles_of(frame)) for frame in doc._.frames]


@pytest.fixture(scope="module")
def nlp(frame_parser_archive):
    return pipeline_with(frame_parser_archive)


def test_it_gives_the_predictors_frames_and_batches_across_documents(nlp, frame_parser_archive):
    batches = []
    transformer = nlp.get_pipe("fsrl")._predictor._model.encoder.transformer
    with transformer.register_forward_hook(
        lambda _, inputs, __: batches.append(len(inputs[1].lengths))
    ):
        full, empty, again = nlp.pipe([TEXT, "", TEXT])
    assert batches == [4]
    wanted = load(frame_parser_archive).parse(TEXT)["frames"]
    assert list(map(roles_of, full._.frames)) == list(map(roles_of, wanted)) != []
    assert (empty._.frames, again._.frames) == ([], full._.frames)


def test_it_keeps_the_documents_tokens_and_sentences(nlp):
    words = ["Mara", "sold", "the boat", "Ivo", "ate", "the", "soup"]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[word in ("Mara", "Ivo") for word in words]))
    assert [frame["target"]["text"] for frame in doc._.frames] == ["sold", "ate"]
    for frame, sentence in zip(doc._.frames, doc.sents, strict=True):
        spans = [doc.char_span(each["start"], each["end"]) for each in frame["arguments"]]
        assert {span.sent for span in spans} == {sentence}


def test_documents_survive_serialisation(nlp):
    doc = nlp(TEXT)
    packed = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (unpacked,) = DocBin().from_bytes(packed).get_docs(spacy.vocab.Vocab())
    for copy in (unpacked, Doc(spacy.vocab.Vocab()).from_bytes(doc.to_bytes())):
        assert copy._.frames == doc._.frames
        assert [span.label_ for span in copy.spans["frames"]] == [name for name, _ in labels(doc)]


def test_a_document_that_an_earlier_release_stored_gives_its_frames(nlp):
    frames, doc = nlp(TEXT)._.frames, nlp.make_doc(TEXT)
    assert frames_of(doc) is None
    doc.user_data["fsrl.frames"] = json.dumps(frames)
    assert doc._.frames == frames
    assert nlp(doc)._.frames == frames


def test_a_slice_keeps_the_frames_and_arguments_that_lie_in_it(nlp):
    doc = nlp(TEXT)
    first, second = labels(doc)
    assert ("Seller", "Mara") in first[1]
    parts = [span.as_doc(copy_user_data=True) for span in (doc[:6], doc[6:], doc[1:5], doc[2:5])]
    without_mara = (first[0], [role for role in first[1] if role[1] != "Mara"])
    assert list(map(labels, parts)) == [[first], [second], [without_mara], []]
    assert labels(Doc.from_docs(parts[1::-1])) == [second, first]
    assert labels(Doc.from_docs([doc, nlp(""), doc])) == [first, second] * 2


def test_spans_serve_displacy_and_matchers(nlp):
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["frames"]] == ["sold", "ate"]
    arguments = doc.spans["frames_arguments"]
    assert [(int(span.id_), span.label_, span.text) for span in arguments] == [
        (number, *role) for number, (_, roles) in enumerate(labels(doc)) for role in roles
    ]
    assert "Seller" in displacy.render(doc, "span", options={"spans_key": "frames_arguments"})
    matcher = Matcher(nlp.vocab)
    matcher.add("vessel", [[{"LOWER": "boat"}]])
    assert [span.label_ for span in arguments if matcher(span)] == ["Goods"]


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_saved_pipeline_holds_its_model(nlp, frame_parser_archive, tmp_path, is_folder):
    run = shutil.copytree(frame_parser_archive.parent, tmp_path / "run")
    original = pipeline_with(run if is_folder else run / "model.tar.gz")
    shutil.rmtree(run)
    original.to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    shutil.rmtree(tmp_path / "saved")
    rebuilt = type(loaded).from_config(loaded.config).from_bytes(loaded.to_bytes())
    for copy in (loaded, rebuilt):
        assert copy(TEXT)._.frames == nlp(TEXT)._.frames


def test_a_pipeline_saved_without_its_model_goes_by_the_name(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    shutil.rmtree(tmp_path / "fsrl")
    assert spacy.load(tmp_path)(TEXT)._.frames == nlp(TEXT)._.frames
    with pytest.raises(InputError, match="cannot open this model archive"):
        pipeline_with(tmp_path / "mistyped.tar.gz")


def test_a_bad_document_goes_to_the_error_handler_and_costs_only_itself():
    pipeline = pipeline_with(FIXTURES / "archives/crf-format-2.tar.gz")
    with pytest.raises(InputError, match="targets"):
        list(pipeline.pipe(["", TEXT]))
    seen = []
    pipeline.set_error_handler(lambda name, _, docs, error: seen.append((name, docs[0].text)))
    assert [doc._.frames for doc in pipeline.pipe(["", TEXT, " "])] == [[], []]
    assert seen == [("fsrl", TEXT)]


def test_another_extension_is_never_taken_over(frame_parser_archive, monkeypatch):
    monkeypatch.setattr(Underscore, "doc_extensions", {})
    Doc.set_extension("frames", default="mine")
    with pytest.raises(ValueError, match=r"Doc._.frames belongs to other code"):
        pipeline_with(frame_parser_archive)
    doc = pipeline_with(frame_parser_archive, extension="srl")(TEXT)
    assert (doc._.frames, len(doc._.srl), set(doc.spans)) == ("mine", 2, {"srl", "srl_arguments"})


def test_what_spacy_sends_to_a_spawned_process_works_there(nlp, monkeypatch):
    wanted, sent = nlp(TEXT)._.frames, pickle.dumps((nlp, Underscore.get_state()))
    monkeypatch.setattr(Underscore, "doc_extensions", {})
    pipeline, _ = pickle.loads(sent)
    assert pipeline(TEXT)._.frames == wanted


def test_two_forks_give_what_one_process_does(nlp, two_threads, monkeypatch):
    torch.ones(2**20).sum()  # Starts the threads that a fork will lack.
    texts = [TEXT, "Lena sold a lamp.", "", TEXT * 3]
    wanted = [labels(doc) for doc in nlp.pipe(texts)]
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context("fork"))
    assert [labels(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=2)] == wanted


def test_the_entry_point_changes_nothing_in_other_spacy_programs():
    code = (
        "import spacy, sys; nlp = spacy.blank('en');"
        "state = spacy.tokens.underscore.Underscore.get_state();"
        "print(nlp.has_factory('fsrl'), any(state), 'allennlp' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert printed == "True False False\n"


def test_trees_of_another_scheme_are_refused_and_spacys_root_is_the_models(parser_archive):
    pipeline = spacy.blank("en")
    parser = pipeline.add_pipe("parser")
    for label in ("ROOT", "nsubj", "dobj", "pobj", "prep"):
        parser.add_label(label)
    with pytest.raises(InputError, match="never saw 3 of this pipeline's 5 relations"):
        pipeline.add_pipe("fsrl", config={"model": str(parser_archive)})
    doc = Doc(pipeline.vocab, ["Ivo", "ran"], heads=[1, 1], deps=["nsubj", "ROOT"])
    (sentence,) = sentences_of(doc, load(parser_archive).relations)
    assert sentence.syntax.relations == ("nsubj", "root")
