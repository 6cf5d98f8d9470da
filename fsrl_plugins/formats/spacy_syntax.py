"""Takes lemmas, tags and trees from the user's spaCy pipeline."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Optional

from fsrl_plugins.annotations import Sentence, Syntax
from fsrl_plugins.errors import InputError


class SpacySyntax:
    def __init__(self, name: str) -> None:
        import spacy

        try:
            self._pipeline = spacy.load(name, exclude=["ner"])
        except OSError:
            raise InputError(
                "spaCy has no pipeline of this name, nor is it a folder", name
            ) from None

    def add_to(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Each sentence keeps its own words, and stays one sentence."""
        from spacy.tokens import Doc

        docs = (
            Doc(
                self._pipeline.vocab,
                words=sentence.tokens,
                sent_starts=[index == 0 for index in range(len(sentence.words))],
            )
            for sentence in sentences
        )
        return [
            replace(sentence, syntax=_syntax(doc))
            for sentence, doc in zip(sentences, self._pipeline.pipe(docs), strict=True)
        ]


def _syntax(doc: Any) -> Syntax:
    def column(name: str) -> Optional[tuple[str, ...]]:
        values = tuple(getattr(token, name) for token in doc)
        return values if any(values) else None

    heads = tuple(0 if token.head == token else token.head.i + 1 for token in doc)
    relations = column("dep_")
    return Syntax(
        lemmas=column("lemma_"),
        tags=column("tag_"),
        universal_tags=column("pos_"),
        heads=heads if relations else None,
        relations=relations,
    )
