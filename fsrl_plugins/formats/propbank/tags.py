"""The Penn Treebank's tags as those of Universal Dependencies."""

from collections.abc import Sequence
from typing import Optional

_UNIVERSAL = {
    tag: universal
    for universal, tags in {
        "ADJ": "JJ JJR JJS",
        "ADP": "IN RP TO",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD",
        "PART": "POS",
        "PRON": "EX PRP PRP$ WDT WP WP$",
        "PROPN": "NNP NNPS",
        "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
        "SYM": "$ # SYM",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "X": "ADD AFX FW GW LS XX",
    }.items()
    for tag in tags.split()
}
# The copula, and the auxiliaries' own senses.
_AUXILIARIES = ("be.01", "be.03", "do.01", "get.03", "have.01")
_NOT = ("not", "n't", "nt")


def universal_tags(
    words: Sequence[str], tags: Sequence[str], trees: Sequence[str], senses: Sequence[Optional[str]]
) -> Optional[tuple[str, ...]]:
    """`None` where a sentence has no tags. `trees` has each word's part of the bracketed tree."""
    if not any(tag in _UNIVERSAL and tag != "XX" for tag in tags):
        return None
    return tuple(map(_universal_tag, words, tags, trees, [*trees[1:], ""], senses))


def _universal_tag(word: str, tag: str, tree: str, next_tree: str, sense: Optional[str]) -> str:
    universal = _UNIVERSAL.get(tag, "X")
    # OntoNotes gives an auxiliary no sense, but it still comes before a verb phrase.
    if universal == "VERB" and (sense in _AUXILIARIES or (not sense and next_tree[:3] == "(VP")):
        return "AUX"
    if (tag == "TO" and tree.endswith("(VP*")) or (tag == "RB" and word.lower() in _NOT):
        return "PART"
    if tag == "IN" and (tree.endswith("(SBAR*") or next_tree.startswith("(S")):
        return "SCONJ"
    if tag == "DT" and "(NP*)" in tree:
        return "PRON"
    return "SYM" if word == "%" else universal
