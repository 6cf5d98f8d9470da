from fsrl_plugins.annotations import Argument, Sentence
from fsrl_plugins.lexicon import FrameEntry
from fsrl_plugins.modules.crf.span_decoding import RoleSpan


def arguments_of(
    spans: list[RoleSpan], sentence: Sentence, entry: FrameEntry, offset: int
) -> tuple[Argument, ...]:
    """Decoded spans as annotations, left to right. `offset` is the first word that was encoded."""
    roles = list(entry.roles)
    return tuple(
        Argument(roles[role], sentence.span_of(offset + first, offset + last), probability)
        for role, first, last, probability in sorted(spans, key=lambda span: span.first_word)
    )
