"""What tokenising costs: `python -m benchmarks.prose ARCHIVE` scores prose against tokens."""

import re
from dataclasses import replace

from benchmarks.accuracy import f1_of, parser_and_gold
from benchmarks.common import report
from fsrl_plugins.annotations import Sentence, Span, join_adjacent
from fsrl_plugins.formats.records import parse_record

_TYPESET = {"``": "“", "''": "”", "`": "‘", "n't": "n’t", "'s": "’s", "'": "’"}
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]”-]+|n’t|['’]\w{0,2}")
_NO_SPACE_AFTER = re.compile(r"[(\[“‘$-]")


def as_prose(sentence: Sentence) -> Sentence:
    """The sentence as it would be typeset, with its annotations moved along."""
    text, words, before = "", [], "("
    for token in sentence.tokens:
        token = _TYPESET.get(token, token)
        if not (_NO_SPACE_BEFORE.fullmatch(token) or _NO_SPACE_AFTER.fullmatch(before)):
            text += " "
        words.append(Span(len(text), len(text) + len(token)))
        text, before = text + token, token

    def move(span: Span) -> Span:
        touched = sentence.word_range(span)
        return Span(words[touched[0]].start, words[touched[-1]].end)

    frames = tuple(
        replace(
            frame,
            target=join_adjacent(text, map(move, frame.target)),
            arguments=tuple(replace(each, span=move(each.span)) for each in frame.arguments or ()),
        )
        for frame in sentence.frames
    )
    return Sentence(text, tuple(words), frames)


def with_targets(sentence: Sentence) -> dict:
    targets = [
        {"frame": frame.name, "pieces": [piece._asdict() for piece in frame.target]}
        for frame in sentence.frames
    ]
    return {"sentence": sentence.text, "targets": targets}


def main() -> None:
    parser, tokenised = parser_and_gold(__doc__)
    prose = list(map(as_prose, tokenised))
    for name, golds, inputs in (
        ("Gold frames, tokens", tokenised, [[one] for one in tokenised]),
        ("Gold frames, prose", prose, [parse_record(with_targets(one)) for one in prose]),
        ("End to end, tokens", tokenised, [[replace(one, frames=None)] for one in tokenised]),
        ("End to end, prose", prose, [parse_record({"sentence": one.text}) for one in prose]),
        (
            "End to end, split into sentences",
            prose,
            [parse_record({"text": o.text}) for o in prose],
        ),
    ):
        report(name, f1_of(parser.label_documents(inputs), golds), "F1")


if __name__ == "__main__":
    main()
