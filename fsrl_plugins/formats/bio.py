"""PropBank frames as allennlp-models' `semantic_role_labeling` predictor gives them."""

from collections.abc import Sequence

from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.formats.passages import joined
from fsrl_plugins.formats.records import Record

_VERBS = ("VERB", "AUX")


def verbs_and_words(_: Record, sentences: Sequence[Sentence]) -> Record:
    """The sentences of one record count as one, so each verb's tags cover all of their words."""
    if not sentences:
        return {"verbs": [], "words": []}
    passage = joined(list(sentences))
    words = passage.tokens
    verbs = [
        _verb(frame, passage, words)
        for frame in passage.frames or ()
        if frame.task is Task.PROPBANK and (frame.grammar is None or frame.grammar.pos in _VERBS)
    ]
    return {"verbs": verbs, "words": words}


def _verb(frame: Frame, passage: Sentence, words: list[str]) -> Record:
    tags, described = ["O"] * len(words), list(words)
    spans = [("V", frame.target[0]), *((each.role, each.span) for each in frame.arguments or ())]
    for role, span in spans:
        first, *rest = own = passage.word_range(span)
        tags[first : own.stop] = [f"B-{role}", *[f"I-{role}"] * len(rest)]
        described[first] = f"[{role}: {described[first]}"
        described[own[-1]] += "]"
    return {"verb": words[tags.index("B-V")], "description": " ".join(described), "tags": tags}
