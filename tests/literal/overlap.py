"""The overlap rule as docs/distillation.md words it, one held-out sentence and run at a time."""

import unicodedata

BRACKETS = ("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-")


def words_of(tokens):
    text = " ".join(token for token in tokens if token not in BRACKETS)
    text = unicodedata.normalize("NFKD", text).casefold()
    for joiner in "-/\u2013\u2014":
        text = text.replace(joiner, " ")
    words = ["".join(filter(str.isalnum, word)) for word in text.split()]
    return [word for word in words if word]


def overlaps(tokens, held_out):
    letters = "".join(words_of(tokens))
    for words in map(words_of, held_out):
        if letters == "".join(words):
            return True
        for first in range(len(words)):
            run = words[first : first + 8]
            if len(run) == 8 and "".join(run) in letters:
                return True
    return False
