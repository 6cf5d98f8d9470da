"""The dictionary forms of words."""

import re
from functools import lru_cache

import simplemma

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.text import CACHED_WORDS

# Participles and comparatives are often words of their own, which a lemmatiser leaves alone.
_INFLECTED = re.compile(r"(\w{2,})(?:ing|ed|est|er)")
# Forms of verbs that are other words too, which simplemma, knowing no tag, takes them for.
_HIDDEN_VERBS = {
    form: verb
    for verb, spellings in {
        "be": "'s s `s ' r re",
        "bear": "bore born borne",
        "bind": "bound",
        "bend": "bent",
        "bite": "bit",
        "break": "broke",
        "burn": "burnt",
        "dive": "dove",
        "drink": "drunk",
        "feed": "fed",
        "feel": "felt",
        "go": "gone",
        "grind": "ground",
        "learn": "learnt",
        "leave": "left",
        "lend": "lent",
        "ring": "rung",
        "rise": "rose",
        "shake": "shook",
        "shoot": "shot",
        "slay": "slew",
        "smell": "smelt",
        "spell": "spelt",
        "spit": "spat",
        "think": "thought",
        "tread": "trod",
        "win": "won",
        "wind": "wound",
    }.items()
    for form in spellings.split()
}
_UNIT_TAGS = {"VERB": "v", "AUX": "v", "NOUN": "n", "ADJ": "a"}
# British and spoken spellings, and those that an American lexicon has for them.
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=\w{3})([iy])s(?=e[sd]?$|ing$|ations?$)", r"\1z"),
        (r"(?<=\w{3})our", "or"),
        (r"in'$", "ing"),
        (r"(?<=\w)-(?=\w)", ""),
    )
]


def lemmas_of(sentence: Sentence, language: str) -> list[str]:
    """The sentence's own lemmas, or simplemma's. In a language that it lacks, the words."""
    if sentence.syntax.lemmas is not None:
        return list(sentence.syntax.lemmas)
    words = [word.lower() for word in sentence.tokens]
    try:
        return [simplemma.lemmatize(word, lang=language) for word in words]
    except ValueError:
        return words


@lru_cache(maxsize=CACHED_WORDS)
def forms(word: str) -> frozenset[str]:
    """An English word in lower case, and all that its lemma may be."""
    found = {word, _untagged_lemma(word)}
    if inflected := _INFLECTED.fullmatch(word):
        stem = inflected[1]
        found |= {stem, stem + "e", re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem)}
    return frozenset(found)


@lru_cache(maxsize=CACHED_WORDS)
def loose_forms(word: str) -> frozenset[str]:
    """`forms`, and those of other spellings and of the verbs that the word may hide."""
    spellings = {word, *(pattern.sub(spelling, word) for pattern, spelling in _RESPELLINGS)}
    found = {form for spelling in spellings for form in forms(spelling)}
    found |= {_HIDDEN_VERBS.get(word, word), re.sub(r"(?<=\w\w[^s])s$", "", word)}
    return frozenset(found | {"have"} if word in ("'s", "s", "`s") else found)


@lru_cache(maxsize=CACHED_WORDS)
def lemma_of(word: str, tag: str, units: tuple[str, ...] = ()) -> str:
    """
    The lemma of an English word in lower case, given its universal tag. One that its frame lists
    among its lexical `units`, with that part of speech, comes first.
    """
    if tag not in _UNIT_TAGS:
        return word
    usual = _HIDDEN_VERBS.get(word) if _UNIT_TAGS[tag] == "v" else None
    usual = usual or _untagged_lemma(word)
    if tag in ("NOUN", "ADJ") and word.endswith(("ing", "ed")):
        usual = word
    if f"{usual}.{_UNIT_TAGS[tag]}" in units:
        return usual
    for form in (word, *sorted(loose_forms(word))):
        if f"{form}.{_UNIT_TAGS[tag]}" in units:
            return form
    return _verb_stem(word) if tag == "VERB" and usual == word else usual


def _verb_stem(word: str) -> str:
    """For an inflected verb that simplemma takes for a word of its own, or does not know."""
    if (inflected := re.fullmatch(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed|((?<![su])s))", word)) is None:
        return word
    stem = inflected[1]
    if inflected[2]:
        return re.sub(r"(?<=[sc]h|ss)e$|(?<=x)e$", "", re.sub("(?<=..)ie$", "y", stem))
    single, with_y = re.sub(r"([^flsz])\1$", r"\1", stem), re.sub("i$", "y", stem)
    # One vowel and one consonant would have been doubled, unless an e was dropped.
    lost_e = re.search(r"(?:^[^aeiou]*[aeiou][^aeiouwxy]|[^aeiou](?:at|i[sz]|l)|[cuv])$", stem)
    return single if single != stem else stem + "e" if lost_e and stem[-2:] != "ll" else with_y


def _untagged_lemma(word: str) -> str:
    return simplemma.lemmatize(word, lang="en").lower() if word else word
