import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.annotations import Argument, Frame
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.propbank import read_propbank, read_role_sets, rewrite_propbank
from tests.support import PROPBANK

DEV, ONTONOTES = str(PROPBANK / "dev.gold_conll"), str(PROPBANK / "ontonotes.v4_gold_conll")
TABLE = """\
d 0 0 Ivo   NNP (TOP(S(NP*) -    -          * (ARG0*)
d 0 1 has   VBZ (VP*        have have.01 (V*) *
d 0 2 not   RB  *           -    -          * (ARGM-NEG*)
d 0 3 given VBN (VP*        give give_up.07 * (V*)
d 0 4 the   DT  (NP*        -    -          * (ARG1*
d 0 5 #     NN  *)          -    -          * *)
d 0 6 up    RP  (PRT*)))))  -    -          * (C-V*)
"""


def read(folder, text, name="a.gold_conll"):
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return list(read_propbank(str(folder / name)))


def summary(sentence):
    return [
        (frame.name, [(each.role, sentence.text[slice(*each.span)]) for each in frame.arguments])
        for frame in sentence.frames
    ]


@pytest.mark.parametrize(
    "text", [TABLE, "\ufeff" + TABLE.replace("\n", "\r\n"), re.sub(" +", "\t", TABLE).rstrip()]
)
def test_a_table_as_people_save_it(tmp_path, text):
    (sentence,) = read(tmp_path, text, "a.txt")
    assert format_of(str(tmp_path / "a.txt")) is Format.PROPBANK
    assert summary(sentence) == [
        ("have.01", []),
        ("give_up.07", [("ARG0", "Ivo"), ("ARGM-NEG", "not"), ("ARG1", "the #")]),
    ]
    assert " ".join(sentence.syntax.universal_tags) == "PROPN AUX PART VERB DET NOUN ADP"


def test_both_layouts_give_the_same_sentences():
    assert list(read_propbank(DEV)) == list(read_propbank(ONTONOTES)) != []


def test_in_ontonotes_a_lemma_with_no_sense_is_no_predicate(tmp_path):
    (sentence,) = read(tmp_path, "d 0 0 Rain NN (TOP*) rain - 2 - * -\n#end document\n")
    assert sentence.frames == ()


def test_a_folder_is_read_at_any_depth_and_its_skeletons_passed_over(tmp_path):
    for name in ("b/c/1.gold_conll", "a.v4_gold_conll", "a.v4_gold_skel"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ONTONOTES, tmp_path / name)
    assert format_of(str(tmp_path)) is Format.PROPBANK
    assert list(read_propbank(str(tmp_path))) == 2 * list(read_propbank(DEV))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("Ivo", "[WORD]", ":1: a .gold_skel has no words"),
        ("d 0 2", "d 0 3", ":3: expected word 2"),
        ("* *)\n", "* *\n", ":5: ARG1 in column 10 is never closed"),
        ("(ARG1*", "*", ":6: column 10 closes no open span"),
        ("(ARGM-NEG*)", "B-NEG", ":3: 'B-NEG' is no role cell"),
        ("have.01", "-", ":1: the sentence has 1 predicates but 2 role columns"),
        (" (C-V*)", "", ":7: 9 columns, where the sentence's first row has 10"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, old, new, error):
    with pytest.raises(InputError, match=re.escape(f"a.gold_conll{error}")):
        read(tmp_path, TABLE.replace(old, new))


@pytest.mark.parametrize("path", [DEV, ONTONOTES])
def test_writing_the_gold_labels_changes_only_white_space(path):
    with open(path) as original:
        assert (
            "".join(rewrite_propbank(path, read_propbank(path))).split() == original.read().split()
        )


@pytest.mark.parametrize("path", [DEV, ONTONOTES])
def test_any_labels_come_back_as_written(tmp_path, path):
    sentences = list(read_propbank(path))

    @st.composite
    def labelled(draw, sentence=sentences[0]):
        words, frames = sentence.words, []
        for predicate in sorted(draw(st.sets(st.integers(0, len(words) - 1), max_size=3))):
            cuts = sorted(draw(st.sets(st.integers(0, len(words)), max_size=5)))
            spans = [range(a, b) for a, b in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
            arguments = (
                Argument(draw(st.sampled_from(["ARG0", "C-ARG0"])), sentence.span_of(s[0], s[-1]))
                for s in spans
                if predicate not in s
            )
            frames.append(Frame((words[predicate],), "set_up.03", tuple(arguments)))
        return replace(sentence, frames=tuple(frames))

    @given(labelled())
    def check(first):
        text = "".join(rewrite_propbank(path, [first, *sentences[1:]]))
        assert read(tmp_path, text)[0].frames == first.frames

    check()


def test_frame_files(tmp_path):
    sell = read_role_sets(str(PROPBANK))["sell.01"]
    assert (sell.lexical_units, sell.role_functions["ARG0"]) == (("sell.v",), "PAG")
    assert list(sell.role_definitions.values()) == ["seller", "goods", "buyer", "money"]
    with pytest.raises(InputError, match="no folder of PropBank's frame files"):
        read_role_sets(str(tmp_path))
