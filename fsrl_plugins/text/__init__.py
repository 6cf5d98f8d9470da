"""Plain text to sentences, words, lemmas, shapes, windows and wordpieces."""

# How many words each cache keeps. They are full within a long job's first minutes, and stay so.
CACHED_WORDS = 2**15
