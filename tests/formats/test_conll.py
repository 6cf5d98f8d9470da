import gzip
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.annotations import Argument, Frame
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.conll import read_conll, rewrite_conll
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.propositions import Proposition, propositions_of
from tests.support import FIXTURES, allennlp

CONLL = FIXTURES / "conll"
UP2 = f"{CONLL}/up2.conllup#{CONLL}/ud.conllu"
CONLL2009 = """\
1 Ivo ivo IVO NNP NN _ _ 2 3 SBJ DEP _ _ A0|A1 A0
2 shaves shave SHAVE VBZ VB _ _ 0 0 ROOT ROOT Y shave.01 _ -
3 _ _ _ NN NN _ _ 2 2 OBJ OBJ Y teacher.01 - A2
""".replace(" ", "\t")
ENGLISH = """\
#_sent_id_=_1
1-2 Let's _ _ _ _ _ _ _ _ _ _
1 Let let VERB VB _ 0 root 0:root SpaceAfter=No let.01 V
2 's we PRON PRP _ 1 obj 1:obj _ _ ARG1
2.1 go go VERB VB _ _ _ 1:xcomp _ _ _

#_propbank_=_no-up
1 Hi hi INTJ UH _ 0 root 0:root _  

1 ! ! PUNCT . _ 0 root 0:root _ _ 
"""  # noqa: W291
ENGLISH = re.sub("#.*", lambda line: line[0].replace("_", " "), ENGLISH.replace(" ", "\t"))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save


def read(path, **options):
    return list(read_conll(str(path), **options))


def test_conll2009_has_predicted_syntax_unless_gold_is_asked_for(saved):
    (predicted,), (gold,) = read(saved(CONLL2009)), read(saved(CONLL2009), gold_syntax=True)
    assert (predicted.syntax.heads, predicted.syntax.lemmas[0]) == ((3, 0, 2), "IVO")
    assert (gold.syntax.heads, gold.syntax.tags[0]) == ((2, 0, 2), "NNP")
    assert predicted.tokens == ["Ivo", "shaves", "_"]
    assert propositions_of(gold) == [
        Proposition(1, "shave.01", {0: "A0|A1"}),
        Proposition(2, "teacher.01", {0: "A0", 2: "A2"}),
    ]


def test_up_english_with_ranges_empty_nodes_and_unannotated_sentences(saved):
    first, never_annotated, without_predicates = read(saved(ENGLISH))
    assert first.tokens == ["Let", "'s"]
    assert propositions_of(first) == [Proposition(0, "let.01", {1: "ARG1"})]
    assert (never_annotated.frames, without_predicates.frames) == (None, ())


def test_every_layout_gives_the_same_frames():
    expected = [one.frames for one in read(CONLL / "conll2009-dev.txt")]
    assert sum(len(frame.arguments) for (frame,) in expected) > 24
    for path in (CONLL / "up1.conllu", UP2):
        assert format_of(str(path)) is Format.CONLL
        assert [one.frames for one in read(path)] == expected
    assert [one.frames for one in read(CONLL / "ud.conllu", layout="up1_english")] == [None] * 12


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "# old Mac\r" + text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n\t\n"),
        lambda text: text.replace("_\n", "_\t\n"),
        lambda text: text.replace("\t", "  "),
        lambda text: "# a comment\n" + text,
    ],
)
def test_files_as_people_save_them(saved, resave):
    original = CONLL / "conll2009-dev.txt"
    content = resave(original.read_text()).encode()
    for path in (saved(content), saved(gzip.compress(content), "a b,#é.txt.gz")):
        assert format_of(path) is Format.CONLL
        assert read(path) == read(original)


@pytest.mark.parametrize("name", ["conll2009-dev.txt", "up1.conllu", "up1-english-dev.conllu"])
def test_writing_back_changes_the_labels_alone(saved, name):
    path = str(CONLL / name)
    assert "".join(rewrite_conll(path, read(path))) == (CONLL / name).read_text()
    emptied = [replace(one, frames=()) for one in read(path)]
    blank = saved("".join(rewrite_conll(path, emptied)))
    if name == "up1.conllu":  # With no predicate at all, it is also plain CoNLL-U.
        assert read(blank, layout="up1") == emptied
        return
    assert read(blank) == emptied
    assert "".join(rewrite_conll(blank, read(path))) == (CONLL / name).read_text()


def test_writing_keeps_comments_ranges_and_several_roles_in_a_cell(saved):
    path = saved(ENGLISH)
    assert "".join(rewrite_conll(path, read(path))).startswith(ENGLISH.partition("\n\n")[0])
    text = CONLL2009 + "\n# the end\n"
    assert "".join(rewrite_conll(saved(text), read(saved(text)))) == text.replace("-", "_")


def test_a_sentence_that_was_never_annotated_is_written_as_such(saved):
    path = saved(ENGLISH.replace("no-up", "diff-number-tokens"))
    written = saved("".join(rewrite_conll(path, read(path))), "out.conllu")
    assert [one.frames for one in read(written)][1:] == [None, ()]


def test_up2_is_written_as_stand_off(saved):
    written = saved("".join(rewrite_conll(UP2, read(UP2))), "out.conllup")
    assert read(f"{written}#{CONLL}/ud.conllu") == read(UP2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t_\t-\n", "\t_\n", ":2: 15 columns, where the sentence's first row has 16"),
        ("2\t3\tSBJ", "2\t9\tSBJ", ":1: head 9 is outside a sentence of 3 words"),
        ("0\t0\tROOT", "0\t1\tROOT", ":1: this word's heads run in a cycle"),
        ("Y\tshave.01", "_\t_", ":1: the sentence has 1 predicates but 2 role columns"),
        ("\n3\t", "\n3.0\t", ":3: expected word 3, found '3.0'"),
        ("\n3\t", "\n1\t", ":3: expected word 3, found '1'"),
        ("Y\tteacher", "N\tteacher", ":3: these 16 columns do not fit the conll2009 layout"),
    ],
)
def test_a_bad_file_names_the_place_and_cause(saved, old, new, message):
    with pytest.raises(InputError, match=re.escape("data.txt" + message)):
        read(saved(CONLL2009.replace(old, new)))


def test_a_wrong_layout_is_never_read():
    files = {
        "conll2009": "conll2009-dev.txt",
        "up1": "up1.conllu",
        "up1_english": "up1-english-dev.conllu",
    }
    for right, name in files.items():
        for wrong in files.keys() - {right}:
            with pytest.raises(InputError, match=f"do not fit the {wrong} layout"):
                read(CONLL / name, layout=wrong)


def test_up2_faults(saved):
    ud, up = (CONLL / "ud.conllu").read_text(), (CONLL / "up2.conllup").read_text()
    for path, message in [
        (CONLL / "up2.conllup", "UP_FILE#UD_FILE"),
        (
            f"{CONLL}/up2.conllup#{saved(ud.replace('= s3', '= x'), 'ud')}",
            "no sentence with sent_id s3",
        ),
        (f"{saved(up.replace('A0:', 'A0:9', 1), 'up')}#{CONLL}/ud.conllu", "is not ROLE:WORD"),
        (f"{CONLL}/up2.conllup#nowhere", "nowhere: No such file"),
    ]:
        with pytest.raises(InputError, match=message):
            read(path)


@given(
    st.sampled_from([CONLL2009, ENGLISH]),
    st.integers(0, 200),
    st.integers(0, 9),
    st.text("\t\n_-Y019.|#²", max_size=3),
)
def test_damage_is_read_or_refused_and_never_crashes(tmp_path_factory, text, at, cut, insert):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_text(text[:at] + insert + text[at + cut :], encoding="utf-8")
    try:
        assert all(sentence.words for sentence in read(path))
    except InputError as error:
        assert str(error).startswith(str(path))


ANA = "1 Ana Ana PROPN NNP _ 2 nsubj _ _\n2 sings sing VERB VBZ _ 0 root _ _\n\n".replace(" ", "\t")
TEN = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"


def sung(path):
    (sentence,) = read(path, labels=False)
    frame = Frame(sentence.words[1:], "sing.01", (Argument("A0", sentence.words[0]),))
    return replace(sentence, frames=(frame,))


def widened(*labels):
    return "".join(f"{row} {own}\n" for row, own in zip(ANA.split("\n"), labels, strict=False))


def test_plain_conllu_is_unlabelled_however_late_its_first_misc_comes(saved):
    late = saved(ANA * 300 + ANA.replace("_\n\n", "SpaceAfter=No\n"), "late.conllu")
    assert {one.frames for path in (saved(ANA), late) for one in read(path)} == {None}
    written = "".join(rewrite_conll(saved(ANA), [sung(saved(ANA))]))
    assert written.split() == widened("_ A0", "sing.01 V").split()


def test_up1_is_told_however_late_its_first_predicate_comes(saved):
    sentences = read(saved(ANA * 300 + (CONLL / "up1.conllu").read_text()))
    assert (sentences[0].frames, len(sentences[-1].frames)) == ((), 1)


@pytest.mark.parametrize("header", [f"{TEN} UP:PRED UP:ARGHEADS UP:ARGSPANS\n", ""])
def test_the_merged_form_of_up2(saved, header):
    path = saved(header + widened("_ _ _", "sing.02 A1:1 A1:1-1").replace(" ", "\t"))
    assert propositions_of(*read(path)) == [Proposition(1, "sing.02", {0: "A1"})]
    written = "".join(rewrite_conll(path, [sung(path)]))
    assert written.split() == (header + widened("_ _ _", "sing.01 A0:1 _")).split()


def test_columns_are_read_by_their_header(saved):
    text = "# global.columns = ID UP:ARGHEADS FORM UP:PRED\n1 _ Ana _\n2 A0:1 sings sing.01\n"
    (sentence,) = read(saved(text))
    assert (sentence.text, sentence.frames) == ("Ana sings", sung(saved(ANA)).frames)


@pytest.mark.parametrize(
    "text",
    [
        f"{TEN}\n{ANA}",
        f"{TEN}\n" + widened("_ A2", "hum.01 V").replace(" ", "\t"),
        f"# propbank = no-up\n{ANA}",
        ANA.replace("nsubj\t_", "nsubj\t2:PBArg_2").replace("_\n\n", "PBSENSE=hum.1\n"),
    ],
)
def test_written_conll_has_no_gold_label_and_no_stale_header(saved, text):
    written = "".join(rewrite_conll(saved(text), [sung(saved(text))]))
    assert read(saved(written, "out.conllu")) == [sung(saved(text))]
    assert not re.search("hum|A2|PBArg|MISC\n", written)


@pytest.mark.parametrize("heads", ["_ _", "1 1", "1 2", "-1 -1"])
def test_heads_that_only_fill_their_column_are_no_tree(saved, heads):
    first, second = heads.split()
    text = ANA.replace("2\tnsubj", f"{first}\t_").replace("0\troot", f"{second}\t_")
    assert read(saved(text))[0].syntax.heads is None


def test_a_head_of_thousands_of_digits_gets_one_short_line(saved):
    with pytest.raises(InputError, match=r":1: head 9{20} is outside"):
        read(saved(ANA.replace("2\tnsubj", "9" * 5000 + "\tnsubj")))


def test_roles_in_deps_are_said_not_to_be_read(saved):
    path = saved(ANA.replace("nsubj\t_", "nsubj\t2:PBArg_0"), "fi.conllu")
    assert "any in DEPS or MISC are not read" in allennlp("score", path, path).error
