"""A frame's description as wordpieces: `name | definition | other roles` (Ai and Tu, Eq. 1)."""

from bisect import bisect_right
from typing import NamedTuple

from fsrl_plugins.lexicon import FrameEntry, Phrase
from fsrl_plugins.modules.crf.cross_encoder import Marker
from fsrl_plugins.text.wordpieces import Wordpieces


class Description(NamedTuple):
    pieces: list[int]
    # The first and last piece of each role's leftmost mention, in the lexicon's order.
    slots: list[tuple[int, int]]


class Describer:
    """Holds the two forms of one frame's description that every target needs."""

    def __init__(self, entry: FrameEntry, wordpieces: Wordpieces) -> None:
        self._entry, self._wordpieces = entry, wordpieces
        self._definition = [
            Phrase(text, role)
            for phrase, role in entry.definition
            for text in (phrase.split() if role is None else [phrase])
        ]
        self._whole = self._describe(len(self._definition))
        self.shortest = len(self._describe(0).pieces)

    def within(self, room: int) -> Description:
        """Shortens the definition to fit `room`, which is at least `shortest`. No slot is lost."""
        if len(self._whole.pieces) <= room:
            return self._whole
        counts = range(len(self._definition))
        fitting = bisect_right(counts, room, key=lambda count: len(self._describe(count).pieces))
        return self._describe(fitting - 1)

    def _describe(self, definition_words: int) -> Description:
        pieces = [Marker.FRAME_START, *self._pieces(self._entry.name), Marker.FRAME_END]
        slots: dict[str, tuple[int, int]] = {}

        def add(text: str, role: str | None = None) -> None:
            if role is None:
                pieces.extend(self._pieces(text))
            else:
                name = self._pieces(role)
                slots.setdefault(role, (len(pieces) + 1, len(pieces) + len(name)))
                pieces.extend([Marker.ROLE_START, *name, Marker.ROLE_END])

        add("|")
        for phrase in self._definition[:definition_words]:
            add(*phrase)
        add("|")
        for role in self._entry.roles:
            if role not in slots:
                add(role, role)
        return Description(pieces, [slots[role] for role in self._entry.roles])

    def _pieces(self, text: str) -> list[int]:
        words = text.replace("_", " ").split() or [text]
        return [piece for word in words for piece in self._wordpieces.of_word(word)]
