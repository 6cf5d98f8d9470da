"""Plain text to sentences, words, lemmas, shapes, windows and wordpieces."""
