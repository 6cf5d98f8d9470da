import gzip
import logging
import shutil
import zipfile
from pathlib import Path

import nltk
import pytest

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.framenet import Release, read_framenet, read_lexicon
from fsrl_plugins.lexicon import Lexicon, Phrase
from tests.support import FRAMENET

DOCUMENT = """<?xml version="1.0" encoding="{encoding}"?>
<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
<sentence><text>Never labelled .</text><annotationSet status="UNANN"/></sentence>
<sentence>
<text>Zoë  gave it up to the town-hall .</text>
<annotationSet status="UNANN">
<layer rank="1" name="PENN"><label start="0" end="2" name="NP"/></layer></annotationSet>
<annotationSet frameName="Giving" status="MANUAL">
  <layer rank="1" name="Target"><label start="13" end="14"/><label start="5" end="8"/></layer>
  <layer rank="1" name="FE">
    <label start="0" end="2" name="Donor"/><label start="16" end="26" name="Recipient"/>
    <label itype="DNI" name="Place"/>
  </layer>
  <layer rank="2" name="FE"><label start="10" end="11" name="Theme"/></layer>
</annotationSet>
<annotationSet frameName="Ingestion" status="UNANN">
  <layer rank="1" name="Target"><label start="19" end="21"/><label start="23" end="31"/></layer>
</annotationSet>
<annotationSet frameName="Giving">
<layer name="Target"><label start="5" end="99"/></layer></annotationSet>
<annotationSet frameName="Giving"><layer name="Target"/></annotationSet>
</sentence>
</fullTextAnnotation>"""


@pytest.fixture
def release(tmp_path):
    return Path(shutil.copytree(FRAMENET, tmp_path / "Frame Nét, #1"))


def read(path):
    return list(read_framenet(str(path)))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("UTF-8", "a.xml"), ("ISO-8859-1", "a#train"), ("UTF-16", "a.xml"), ("UTF-8", "a.xml.gz")],
)
def test_what_the_real_files_hold(tmp_path, caplog, encoding, name):
    content = DOCUMENT.format(encoding=encoding).replace("\n", "\r\n").encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    with caplog.at_level(logging.INFO):
        (sentence,) = read(tmp_path / name)
    giving, unlabelled = sentence.frames

    def texts(spans):
        return [sentence.text[start:end] for start, end in spans]

    assert texts(giving.target) == ["gave", "up"]
    assert texts(each.span for each in giving.arguments) == ["Zoë", "to the town-hall"]
    assert (texts(unlabelled.target), unlabelled.arguments) == (["the town-hall"], None)
    for reason in (
        "sentences with no frame",
        "null inst",
        "role spans on layers",
        "sets with offsets",
        "sets with no target",
    ):
        assert f"1 {reason}" in caplog.text


def test_the_splits():
    sizes = [len(read(f"{FRAMENET}#{split}")) for split in ("train", "dev", "test", "exemplars")]
    assert sizes == [200, 30, 30, 30]


def test_no_dev_or_test_sentence_is_trained_on(release):
    shutil.copy(release / "fulltext/KBEval__atm.xml", release / "fulltext/KBEval__atm (copy).xml")
    for unit in (release / "lu").iterdir():
        unit.write_text(unit.read_text().replace(' docID="3"', ""))
    held_out = {one.text for split in ("dev", "test") for one in read(f"{release}#{split}")}
    assert not held_out & {one.text for one in read(f"{release}#exemplars")}
    assert read(f"{release}#train") == read(f"{FRAMENET}#train")


def test_a_zip_a_nested_folder_and_an_nltk_name_read_alike(tmp_path, monkeypatch):
    nested = shutil.copytree(FRAMENET, tmp_path / "unpacked/framenet_v17")
    (nested / "frame/._Giving.xml").write_bytes(b"\0")
    (nested / "fulltext/notes.txt").write_text("stray")
    (tmp_path / "corpora").mkdir()
    zipped = shutil.make_archive(tmp_path / "corpora/framenet_v17", "zip", nested.parent)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    for name in (str(nested.parent), zipped, "framenet_v17"):
        assert read(f"{name}#train") == read(f"{FRAMENET}#train")
        assert read_lexicon(Release(name)) == read_lexicon(Release(FRAMENET))


def test_nltk_is_asked_for_a_missing_release(tmp_path, monkeypatch):
    def download(name, **_):
        shutil.copytree(FRAMENET, tmp_path / "corpora" / name)

    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setattr(nltk, "download", download)
    assert len(read("framenet_v15#dev")) == 30


def test_a_failed_download_says_how_to_get_the_release(monkeypatch):
    def download(*_, **__):
        raise ValueError("no network")

    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(nltk, "download", download)
    with pytest.raises(InputError, match=r"python -m nltk\.downloader framenet_v17.*NLTK_DATA"):
        Release("framenet_v17")


def test_definitions_lose_examples_and_find_loosely_spelt_mentions(release):
    path = release / "frame/Self_motion.xml"
    path.write_text(path.read_text().replace("A &lt;fen&gt;Self_mover", "A&lt;fen&gt;self Mover"))
    lexicon = read_lexicon(Release(str(release)))
    entry = lexicon["Self_motion"]
    assert entry.definition[:2] == (Phrase("A"), Phrase("self Mover", "Self_mover"))
    assert entry.definition[-1] == Phrase("unaided.")
    assert entry.lexical_units == ("walk.v", "run.v")
    assert Lexicon.from_json(lexicon.to_json()) == lexicon


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DOCUMENT[:400], r"bad\.xml:\d+: malformed XML"),
        ("", "malformed XML"),
        ("<frame/>", "expected a <fullTextAnnotation> document, found <frame>"),
        (DOCUMENT.replace('end="8"', 'end="x"'), r"bad\.xml:9: offsets .* are not numbers"),
        (DOCUMENT.replace(' name="Donor"', ""), r"bad\.xml:11: <label> has no 'name'"),
    ],
)
def test_bad_xml_names_the_place_and_cause(tmp_path, content, message):
    (tmp_path / "bad.xml").write_text(content.format(encoding="UTF-8"), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "bad.xml")


def test_external_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("Zoë")
    entity = f'?><!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    content = DOCUMENT.format(encoding="UTF-8").replace("?>", entity).replace("Zoë", "&x;")
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(InputError, match="malformed XML"):
        read(tmp_path / "a.xml")


def test_a_wrong_path_names_the_cause(tmp_path, release):
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    (tmp_path / "cut.zip").write_text("PK")
    shutil.rmtree(release / "lu")
    for path, message in [
        ("nowhere#train", "no such FrameNet release"),
        (f"{FRAMENET}#valid", "RELEASE#SPLIT"),
        (FRAMENET, "RELEASE#SPLIT"),
        (f"{tmp_path}/empty.zip#dev", "no frame/ folder"),
        (f"{tmp_path}/cut.zip#dev", "a whole zip file"),
        (f"{release}#exemplars", "no lu/ folder"),
    ]:
        with pytest.raises(InputError, match=message):
            read(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('name="Target"', 'name="target"', "the layer 'target' must be named Target"),
        ('name="FE"', 'name="fe"', "the layer 'fe' must be named"),
        ('name="Target"', 'name="Trigger"', "no target is recognised"),
        ("frameName=", "frame=", "no target is recognised"),
    ],
)
def test_a_file_whose_labels_are_not_recognised_is_refused(tmp_path, old, new, cause):
    source = min(Path(FRAMENET, "fulltext").iterdir())
    (tmp_path / "a.xml").write_text(source.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        list(read_framenet(str(tmp_path / "a.xml")))
