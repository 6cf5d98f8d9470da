"""Makes a lexical unit of each word that the training data gives to a frame that lacks it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee

from fsrl_plugins.annotations import Frame, Sentence, Task
from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.predictors import FramePredictor
from fsrl_plugins.text.lexical_units import LexicalUnits

_UNIT_TAGS = {"VERB": "v", "NOUN": "n", "ADJ": "a", "ADV": "adv", "ADP": "prep", "NUM": "num"}


def unlisted_units(
    sentences: Iterable[Sentence], default_task: Task, lexicon: Lexicon, parent: FramePredictor
) -> Lexicon:
    """The `parent` gives each such target its lemma and its part of speech."""
    named, ahead = tee(_with_unlisted_targets(sentences, default_task, lexicon))
    bare = (
        replace(one, frames=tuple(Frame(f.target, task=Task.FRAMES) for f in one.frames or ()))
        for one in ahead
    )
    units: dict[str, dict[str, None]] = defaultdict(dict)
    for parsed, sentence in zip(parent.label(bare), named, strict=True):
        found = {f.target: f.grammar for f in parsed.frames or () if f.task is Task.FRAMES}
        for frame in sentence.frames or ():
            lemma, tag, *_ = found[frame.target] or (" ".join(_words(sentence, frame)), "")
            units[frame.name or ""][f"{lemma}.{_UNIT_TAGS.get(tag, 'other')}"] = None
    return Lexicon.of(FrameEntry(name, {}, lexical_units=tuple(units[name])) for name in units)


def _with_unlisted_targets(
    sentences: Iterable[Sentence], default_task: Task, lexicon: Lexicon
) -> Iterator[Sentence]:
    index, names = LexicalUnits(lexicon), list(lexicon)
    for sentence in sentences:
        unlisted = tuple(
            frame
            for frame in sentence.frames_of(Task.FRAMES, default_task) or ()
            if frame.name in lexicon
            and frame.name not in {names[own] for own in index.frames_of(_words(sentence, frame))}
        )
        if unlisted:
            yield replace(sentence, frames=unlisted)


def _words(sentence: Sentence, frame: Frame) -> list[str]:
    spans = (sentence.words[word] for piece in frame.target for word in sentence.word_range(piece))
    return [sentence.text[start:end].lower() for start, end in spans]
