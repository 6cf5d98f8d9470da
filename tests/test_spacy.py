import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from fsrl_plugins import load
from fsrl_plugins.errors import InputError
from fsrl_plugins.text.spacy_syntax import sentences_of
from tests.support import roles_of

TEXT = "Mara sold the boat.\n\nIvo ate the soup."


@pytest.fixture(scope="module")
def nlp(frame_parser_archive):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("fsrl", config={"model": str(frame_parser_archive)})
    return pipeline


def test_it_gives_the_predictors_frames_and_batches_across_documents(nlp, frame_parser_archive):
    batches = []
    transformer = nlp.get_pipe("fsrl")._predictor._model.encoder.transformer
    with transformer.register_forward_hook(lambda _, inputs, __: batches.append(len(inputs[0]))):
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


def test_documents_and_pipelines_survive_serialisation(nlp, tmp_path):
    doc = nlp(TEXT)
    packed = DocBin(docs=[doc], store_user_data=True).to_bytes()
    (unpacked,) = DocBin().from_bytes(packed).get_docs(nlp.vocab)
    nlp.to_disk(tmp_path)
    for copy in (unpacked, Doc(nlp.vocab).from_bytes(doc.to_bytes()), spacy.load(tmp_path)(TEXT)):
        assert copy._.frames == doc._.frames


def test_the_entry_point_costs_other_spacy_programs_nothing():
    code = (
        "import spacy, sys; nlp = spacy.blank('en');"
        "print(nlp.has_factory('fsrl'), nlp('a')._.frames, 'allennlp' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True None False\n"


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
