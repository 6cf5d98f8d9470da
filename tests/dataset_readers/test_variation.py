from fsrl_plugins.dataset_readers.variation import Variation
from fsrl_plugins.formats.records import parse_record
from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.text.shapes import shapes_of

LEXICON = Lexicon.of([FrameEntry("Robbery", {}, (), ("rob.v", "hold up.v", "raid.n"))])
(SENTENCE,) = parse_record({"sentence": "Kim saw Ivo on Monday", "targets": [{"text": "Monday"}]})


def test_only_a_name_within_the_sentence_that_is_no_target_is_replaced():
    vary = Variation([LEXICON], recased=0, renamed=1)
    assert vary(SENTENCE.tokens, SENTENCE) == ["Kim", "saw", "Rob", "on", "Monday"]


def test_a_recased_sentence_keeps_its_words_and_has_other_shapes():
    vary = Variation([LEXICON], recased=1, renamed=1)
    found = {" ".join(vary(SENTENCE.tokens, SENTENCE)) for _ in range(40)}
    assert found == {"kim saw ivo on monday", "KIM SAW IVO ON MONDAY", "Kim Saw Ivo on Monday"}
    assert len({shapes_of(text.split())[2] for text in [*found, SENTENCE.text]}) == 4
