"""Names a table's columns, chooses the one with the text, and makes a record of each row."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import mean
from typing import Any, NamedTuple, Optional

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.records import Record

logger = logging.getLogger(__name__)

_RECORD_KEYS = ("sentence", "tokens", "text", "sentences", "targets", "frames", "all_targets")
_ERROR_KEYS = ("line", "error")
_WORD = re.compile(r"(?<!\S)[^\w\s]?[^\W\d]")
# The mean number of words in a cell of sentences, of phrases, and of any letters.
_WORDS_IN_A_TEXT = (3, 1.5, 1e-9)
_MOST_WORDS_IN_A_NAME = 4

Row = tuple[int, Sequence[Any] | InputError]


class Table(NamedTuple):
    """`rows` has each row's number and cells, or its error. `text` indexes `names`."""

    names: list[str]
    text: int
    rows: Iterator[Row]

    @property
    def keys(self) -> list[str]:
        """What each column is called in a record."""
        others = self.names[: self.text] + self.names[self.text + 1 :]
        keys = clear_of((*_RECORD_KEYS, *_ERROR_KEYS), others)
        return [*keys[: self.text], "text", *keys[self.text :]]

    def records(self) -> Iterator[tuple[int, Record | InputError]]:
        keys = self.keys
        for number, row in self.rows:
            yield number, row if isinstance(row, InputError) else dict(zip(keys, row, strict=True))


def clear_of(reserved: Collection[str], names: Sequence[str]) -> list[str]:
    """The names, with `input_` before each that is reserved."""
    taken, cleared = {*reserved, *names}, []
    for name in names:
        if name in reserved:
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
        cleared.append(name)
    return cleared


def distinct(header: Sequence[str]) -> list[str]:
    """A column with no name gets its number, and a name that repeats gets a count."""
    names: dict[str, None] = {}
    written = {cell.strip() for cell in header}
    for number, cell in enumerate(header, start=1):
        name = stem = cell.strip() or f"column_{number}"
        count = 1
        while name in names or (name != cell.strip() and name in written):
            name = f"{stem}_{(count := count + 1)}"
        names[name] = None
    return list(names)


def spelling(name: str) -> str:
    return " ".join(name.split()).casefold()


def is_name(cell: str) -> bool:
    """Whether a cell could head a column, and is no sentence or number."""
    cell = cell.strip()
    is_short = len(cell.split()) <= _MOST_WORDS_IN_A_NAME and not cell.endswith((".", "!"))
    return is_short and _WORD.search(cell) is not None


def text_column(
    names: Sequence[str], sample: Sequence[Sequence[Any]], wanted: Optional[str], path: str
) -> int:
    """The `wanted` column, or else the only one whose cells in the `sample` of rows are text."""
    if wanted is not None:
        found = [index for index, name in enumerate(names) if name == wanted]
        found = found or [i for i, name in enumerate(names) if spelling(name) == spelling(wanted)]
        if len(found) != 1:
            raise InputError(f"has no column {wanted!r}; its columns are {listed(names)}", path)
        return found[0]
    words = [_mean_words(row[i] for row in sample if i < len(row)) for i in range(len(names))]
    tiers = ([i for i, own in enumerate(words) if own >= least] for least in _WORDS_IN_A_TEXT)
    found = next(filter(None, tiers), [0] if len(names) == 1 else [])
    if len(found) != 1:
        cause = f"{listed(names[i] for i in found)} all hold text" if found else "none holds text"
        cause = cause if sample else "it has no rows"
        raise InputError(
            f"choose one of its columns with --column: {listed(names)} ({cause})", path
        )
    logger.info("%s: parsing the column %r", path, names[found[0]])
    return found[0]


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name if len(name) <= 80 else f"{name[:77]}...") for name in names)


def _mean_words(cells: Iterable[Any]) -> float:
    texts = (cell for cell in cells if isinstance(cell, str) and cell.strip())
    counts = ((len(_WORD.findall(text)), len(text.split())) for text in texts)
    # "Mon 3 Jan 2024 10:00 AM" has as many numbers as words.
    return mean([words if 2 * words > tokens else 0 for words, tokens in counts] or [0])
