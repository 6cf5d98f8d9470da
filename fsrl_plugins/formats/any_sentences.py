"""The sentences of anything that `predict` reads: plain text, a table, JSON Lines or a corpus."""

from collections.abc import Iterable, Iterator

from fsrl_plugins.annotations import Sentence
from fsrl_plugins.errors import InputError
from fsrl_plugins.formats import jsonl
from fsrl_plugins.formats.data_paths import Format, format_of
from fsrl_plugins.formats.framenet import read_framenet
from fsrl_plugins.formats.passages import read_annotated
from fsrl_plugins.formats.requests import read_requests
from fsrl_plugins.text.overlap import Overlap
from fsrl_plugins.text.splitting import split_sentences


def sentences_in(
    path: str, language: str, unit: str | None = None, column: str | None = None
) -> Iterator[Sentence | InputError]:
    """A bad line gives its error, and a bad file raises one. `read_requests` has the options."""
    kind = format_of(path)
    if kind is Format.FRAMENET:
        yield from read_framenet(path, keep_unannotated=True)
        return
    if kind in (Format.CONLL, Format.PROPBANK):
        yield from read_annotated(path)
        return
    # One folder may hold files of several kinds, and each option is for one of them.
    is_table = kind in (Format.DELIMITED, Format.PARQUET)
    unit, column = None if is_table or kind is Format.JSONL else unit, column if is_table else None
    for number, record in read_requests(path, kind, unit, column=column):
        place = f"{path}:{number}"
        if isinstance(record, InputError):
            yield InputError(str(record), place)
            continue
        try:
            yield from jsonl.sentences_of(record, place, language)
        except InputError as error:
            yield error


def held_out_in(path: str, language: str) -> list[list[str]]:
    """The words of each sentence, and of each part that it would be split into as plain text."""
    found = []
    for sentence in sentences_in(path, language):
        if isinstance(sentence, InputError):
            raise sentence
        parts = {sentence.words, *split_sentences(sentence.text, sentence.words)}
        found += [Sentence(sentence.text, words).tokens for words in parts]
    return found


def overlap_with(paths: Iterable[str], language: str) -> Overlap:
    return Overlap(words for path in paths for words in held_out_in(path, language))
