"""Takes words, sentences, lemmas, tags and trees from the user's spaCy pipeline."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import Optional

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Token

from fsrl_plugins.annotations import Sentence, Span, Syntax
from fsrl_plugins.errors import InputError
from fsrl_plugins.text.splitting import split_sentences


class SpacySyntax:
    """`relations` are those that the model knows, if it uses any."""

    def __init__(self, name: str, relations: Set[str]) -> None:
        self._relations = relations
        try:
            self._pipeline = spacy.load(name, exclude=["ner"])
        except OSError:
            raise InputError(
                "spaCy has no pipeline of this name, nor is it a folder", name
            ) from None
        check_relations(self._pipeline, relations)

    def add_to(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Each sentence keeps its own words, and stays one sentence."""
        docs = (
            Doc(
                self._pipeline.vocab,
                words=sentence.tokens,
                sent_starts=[index == 0 for index in range(len(sentence.words))],
            )
            for sentence in sentences
        )
        return [
            replace(sentence, syntax=_syntax(list(doc), self._relations))
            for sentence, doc in zip(sentences, self._pipeline.pipe(docs), strict=True)
        ]


def check_relations(pipeline: Language, known: Set[str]) -> None:
    """Trees of another scheme, as spaCy's English pipelines give, would parse to nonsense."""
    labels = {label.lower() for label in pipeline.pipe_labels.get("parser", ())}
    unknown = sorted(labels - {label.lower() for label in known})
    if known and len(unknown) > len(labels) / 3:
        cause = f"the model never saw {len(unknown)} of this pipeline's {len(labels)} relations"
        raise InputError(f"{cause}, such as {unknown[0]}; use one with those of its training data")


def sentences_of(doc: Doc, relations: Set[str]) -> list[Sentence]:
    """The document's own sentences, if a component has set them, and always its own tokens."""
    text = doc.text
    if not doc.has_annotation("SENT_START"):
        words = _spans([token for token in doc if not token.is_space])
        return [Sentence(text, own) for own in split_sentences(text, words)]
    groups = ([token for token in sentence if not token.is_space] for sentence in doc.sents)
    return [
        Sentence(text, _spans(tokens), syntax=_syntax(tokens, relations))
        for tokens in groups
        if tokens
    ]


def _spans(tokens: list[Token]) -> tuple[Span, ...]:
    return tuple(Span(token.idx, token.idx + len(token)) for token in tokens)


def _syntax(tokens: list[Token], known: Set[str]) -> Syntax:
    def column(name: str) -> Optional[tuple[str, ...]]:
        values = tuple(getattr(token, name) for token in tokens)
        return values if any(values) else None

    numbers = {token.i: number for number, token in enumerate(tokens, start=1)}
    heads = tuple(0 if token.head == token else numbers.get(token.head.i, 0) for token in tokens)
    relations = column("dep_")
    # spaCy writes the root's in capitals, whatever its training data had.
    if relations and "root" in known:
        relations = tuple("root" if label == "ROOT" else label for label in relations)
    return Syntax(
        lemmas=column("lemma_"),
        tags=column("tag_"),
        universal_tags=column("pos_"),
        heads=heads if relations else None,
        relations=relations,
    )
