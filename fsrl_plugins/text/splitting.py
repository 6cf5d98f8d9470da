"""Finds the words and sentences of plain text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from fsrl_plugins.annotations import Span, shared_span
from fsrl_plugins.errors import InputError
from fsrl_plugins.text import CACHED_WORDS

_CLOSERS = frozenset((")", "]", "}", "''", "\u201d", "\u2019", "\u00bb", "\u300d"))
_STRAIGHT_QUOTES = frozenset("\"'")
_PARAGRAPH_BREAK = re.compile(r"\n[\s>]*\n|\u2029")
_WRAPPED_HYPHEN = re.compile(r"\w-\r?\n[> \t]*[^\W\d]")
# spaCy's rules take time that grows with the square of a run of characters. URLs are shorter.
_RUN = re.compile(r"\S{1,256}")
# spaCy splits at a dash only between letters.
_DASH = re.compile("(--+|\u2014+)")
# Most runs are this, where only an exception can make English rules do other than the obvious.
_PLAIN_WORD = re.compile(r"([A-Za-z]+)(,|(?<=[a-z]{2})\.)?")
_ADDRESS = re.compile(r"://|@|\bwww\.|\w\.[a-z]{2,}/")


def split_on_spaces(text: str) -> tuple[Span, ...]:
    return tuple(Span(*match.span()) for match in re.finditer(r"\S+", text))


def spans_of_joined(tokens: Sequence[str]) -> tuple[Span, ...]:
    """Where each token lies in `" ".join(tokens)`."""
    spans, start = [], 0
    for token in tokens:
        spans.append(Span(start, start + len(token)))
        start += len(token) + 1
    return tuple(spans)


def split_words(text: str, language: str = "en") -> tuple[Span, ...]:
    """By spaCy's rules, whose English ones agree with FrameNet's: do|n't, U.S., well|-|known."""
    words = []
    for run in _RUN.finditer(text):
        start, characters = run.start(), run.group()
        if characters[0] == ">" and not characters.strip(">") and _is_quote_mark(text, start):
            continue
        if characters[-1] == "-" and _WRAPPED_HYPHEN.match(text, max(run.end() - 2, 0)):
            lengths = (*_word_lengths(characters[:-1], language), 1)
        else:
            lengths = _word_lengths(characters, language)
        for length in lengths:
            words.append(shared_span(start, start := start + length))
    return tuple(words)


def _is_quote_mark(text: str, start: int) -> bool:
    """Whether this ">" opens a later line of quoted mail, and so stands within a sentence."""
    _, line_break, before = text[max(start - 16, 0) : start].rpartition("\n")
    return bool(line_break) and not before.strip("> \t")


def split_sentences(text: str, words: tuple[Span, ...]) -> list[tuple[Span, ...]]:
    """
    The words of each sentence. One ends at a blank line, or at a stop and what closes it, unless
    it goes on in lower case after a quotation: "Why?" she asked.
    """
    starts, end = [0], 0
    stopped = closed = False
    stops = _stops()
    for index, word in enumerate(words):
        token = text[word.start : word.end]
        if word.start - end and _PARAGRAPH_BREAK.search(text, end, word.start):
            starts.append(index)
            stopped = False
        if token in stops:
            stopped, closed = True, False
        elif stopped and (token in _CLOSERS or (token in _STRAIGHT_QUOTES and word.start == end)):
            closed = True
        elif stopped:
            if token not in (",", ";") and not (closed and token[0].islower()):
                starts.append(index)
            stopped = False
        end = word.end
    return [words[start:stop] for start, stop in pairwise([*starts, len(words)]) if start < stop]


def last_stop(text: str, words: Sequence[Span]) -> int:
    """Which word starts the stops that end a sentence, closing quotes aside; or `len(words)`."""
    found = len(words)
    for index in reversed(range(len(words))):
        token = text[words[index].start : words[index].end]
        if _stops().issuperset(token) or token == "\u2026":
            found = index
        elif token not in _CLOSERS and token not in _STRAIGHT_QUOTES:
            break
    return found


def cut_words(words: Iterable[Span], cuts: Sequence[int]) -> tuple[Span, ...]:
    """Splits each word at those of the sorted offsets `cuts` that lie inside it."""
    if not cuts:
        return tuple(words)
    return tuple(
        Span(*edges)
        for start, end in words
        for edges in pairwise(
            [start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]
        )
    )


@lru_cache(maxsize=CACHED_WORDS)
def _word_lengths(run: str, language: str) -> tuple[int, ...]:
    if language == "en" and (plain := _PLAIN_WORD.fullmatch(run)):
        word, rules = plain[1], _tokenizer(language).rules
        if word not in rules and run not in rules:
            return (len(word), 1) if plain[2] else (len(word),)
    # A tokenizer keeps every word that it has seen, so a long job takes a new one now and then.
    if len(_tokenizer(language).vocab) > CACHED_WORDS:
        _tokenizer.cache_clear()
    parts = [run] if _ADDRESS.search(run) else _DASH.split(run)
    return tuple(len(word) for part in parts for word in _tokenizer(language)(part))


@cache
def _stops() -> frozenset[str]:
    from spacy.pipeline import Sentencizer

    return frozenset(Sentencizer.default_punct_chars)


@cache
def _tokenizer(language: str) -> Any:
    import spacy  # It takes most of a second, which commands that split nothing are spared.

    try:
        rules = spacy.util.get_lang_class(language).Defaults
    except ImportError:
        rules = spacy.util.get_lang_class("xx").Defaults
    if not rules.writing_system["has_letters"]:
        raise InputError(
            f"words of the model's language, {language}, cannot be found: give `tokens`"
        )
    # A bare vocabulary spares the making of each word's shape, prefix and so on.
    return spacy.tokenizer.Tokenizer(
        spacy.vocab.Vocab(),
        rules=rules.tokenizer_exceptions,
        prefix_search=spacy.util.compile_prefix_regex(rules.prefixes or ()).search,
        suffix_search=spacy.util.compile_suffix_regex(rules.suffixes or ()).search,
        infix_finditer=spacy.util.compile_infix_regex(rules.infixes or ()).finditer,
        token_match=rules.token_match,
        url_match=rules.url_match,
    )
