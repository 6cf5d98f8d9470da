"""Looks words up among the aliases of PropBank's role sets."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.text.lemmas import loose_forms
from fsrl_plugins.text.lexical_units import REACH

_PARTS_OF_SPEECH = ("v", "n", "a", "other")
# A match is bits: each part of speech, as written or inflected, and where its particle is.
_PARTICLE_NEXT, _PARTICLE_LATER = (1 << 2 * len(_PARTS_OF_SPEECH) + bit for bit in range(2))
MATCH_BITS = 2 * len(_PARTS_OF_SPEECH) + 2


class _Alias(NamedTuple):
    role_set: int
    particles: tuple[str, ...]


class Aliases:
    """Role sets are numbered in the order of the lexicon. Words are given in lower case."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._by_first_word: dict[str, list[tuple[_Alias, int]]] = defaultdict(list)
        for role_set, entry in enumerate(lexicon.values()):
            for unit in entry.lexical_units:
                lemma, _, tag = unit.rpartition(".")
                first, *particles = lemma.split("_")
                alias = _Alias(role_set, tuple(particles))
                self._by_first_word[first].append((alias, _PARTS_OF_SPEECH.index(tag)))
        self._starting = lru_cache(maxsize=2**16)(self._starting_with)

    def look_up(self, words: Sequence[str]) -> tuple[list[int], list[tuple[int, ...]]]:
        """Each word's hints, and a row for each role set that it may have: word, set and match."""
        hints = []
        matches: list[tuple[int, ...]] = []
        for index, word in enumerate(words):
            found, phrases = self._starting(word)
            following = words[index + 1 : index + 1 + REACH]
            for (role_set, particles), bits in phrases:
                if all(particle in following for particle in particles):
                    bits |= _PARTICLE_NEXT if particles[0] == following[0] else _PARTICLE_LATER
                    found = found | {role_set: found.get(role_set, 0) | bits}
            hint = 0
            for role_set, bits in found.items():
                matches.append((index, role_set, bits))
                hint |= bits
            hints.append(hint << REACH)
        return hints, matches

    def _starting_with(self, word: str) -> tuple[dict[int, int], list[tuple[_Alias, int]]]:
        found: dict[_Alias, int] = defaultdict(int)
        for form in sorted(loose_forms(word)):
            for alias, part_of_speech in self._by_first_word.get(form, ()):
                found[alias] |= 1 << 2 * part_of_speech + (form != word)
        plain = {alias.role_set: bits for alias, bits in found.items() if not alias.particles}
        return plain, [(alias, bits) for alias, bits in found.items() if alias.particles]
