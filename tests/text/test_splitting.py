import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from fsrl_plugins.errors import InputError
from fsrl_plugins.text.splitting import last_stop, split_sentences, split_words

SPACY = spacy.blank("en").tokenizer
EXCEPTIONS = sorted(
    word + end for word in SPACY.rules for end in ("", ",", ".") if word.rstrip(".").isalpha()
)


@pytest.mark.parametrize(
    "sentences",
    [
        ["He left.", '"Why?" she asked.', "“Go!”", "(Nobody knew.)", "Dr. Roe did."],
        ["The U.S. paid $3.50, e.g. for tea.", "ok?!", "yes"],
        ["A headline\n\n", "One line\nand the next."],
        ["`` Stop . ''", "He did ."],
    ],
)
def test_sentences(sentences):
    text = " ".join(sentences)
    found = split_sentences(text, split_words(text))
    assert [text[words[0].start : words[-1].end] for words in found] == list(
        map(str.strip, sentences)
    )


def test_words_are_spacys():
    text = "I can't, won’t pay—ever $5,000 (U.S.) at a.b@c.org, http://x.org/a--b;"
    text += " it's well-known... :)"
    words = [text[start:end] for start, end in split_words(text)]
    assert words == [token.text for token in spacy.blank("en")(text)]


@pytest.mark.parametrize(
    "words",
    [
        "world --",
        "-- then",
        "“ no ” -- she",
        "1990 -- 1995",
        "it --- (",
        "( so ) — we",
        "ca n't — wo n’t — pay",
    ],
)
def test_a_typed_dash_is_a_word_whatever_it_touches(words):
    text = words.replace(" ", "")
    assert [text[start:end] for start, end in split_words(text)] == words.split()


@pytest.mark.parametrize(
    "address", ["https://x.org/a--b", "x.org/a--b", "www.xn--bcher-kva.de", "a--b@x.org"]
)
def test_an_address_keeps_its_dashes(address):
    text = f"See ({address})."
    words = [text[start:end] for start, end in split_words(text)]
    assert words == ["See", "(", address, ")", "."]


def test_words_follow_the_models_language():
    text = "l'homme qu'il voit"
    assert [text[slice(*word)] for word in split_words(text, "fr")][:3] == ["l'", "homme", "qu'"]
    with pytest.raises(InputError, match="give `tokens`"):
        split_words("他卖了船", "zh")


@pytest.mark.parametrize(
    ("text", "kept"),
    [("Go home.", 2), ('He said "go!"', 4), ("Why?!", 1), ("In the U.S.", 3), ("(see it)", 4)],
)
def test_the_last_stop(text, kept):
    assert last_stop(text, split_words(text)) == kept


@given(st.from_regex(r"[A-Za-z]{1,6}[,.]?", fullmatch=True) | st.sampled_from(EXCEPTIONS))
@settings(max_examples=1000)
def test_plain_words_split_as_spacy_splits_them(run):
    assert [run[start:end] for start, end in split_words(run)] == [t.text for t in SPACY(run)]
