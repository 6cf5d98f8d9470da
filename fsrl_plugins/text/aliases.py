"""Looks words up among the aliases of PropBank's role sets."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import compress, count
from operator import or_
from typing import NamedTuple

import numpy
from numpy import ndarray

from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.ragged import Tables, as_bytes
from fsrl_plugins.text import CACHED_WORDS
from fsrl_plugins.text.lemmas import loose_forms
from fsrl_plugins.text.lexical_units import REACH

_PARTS_OF_SPEECH = ("v", "n", "a", "other")
# A match is bits: each part of speech, as written or inflected, and where its particle is.
_PARTICLE_NEXT, _PARTICLE_LATER = (1 << 2 * len(_PARTS_OF_SPEECH) + bit for bit in range(2))
MATCH_BITS = 2 * len(_PARTS_OF_SPEECH) + 2


class _Alias(NamedTuple):
    role_set: int
    particles: tuple[str, ...]


_ByParticle = dict[str, list[tuple[_Alias, int]]]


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
        self._starting = lru_cache(maxsize=CACHED_WORDS)(self._starting_with)

    def look_up(self, words: Sequence[str], stops: Sequence[int]) -> tuple[ndarray, Tables]:
        """
        Each word's hints, and a row for each role set that it may have: the set and the match.
        `stops` has where each word's sentence ends.
        """
        hints, matches, plain, phrases = map(list, zip(*map(self._starting, words), strict=True))
        for index in compress(count(), phrases):
            following = words[index + 1 : min(index + 1 + REACH, stops[index])]
            if phrases[index].keys().isdisjoint(following):
                continue
            found = dict(plain[index])
            for particle in dict.fromkeys(following):
                for (role_set, particles), bits in phrases[index].get(particle, ()):
                    if all(each in following for each in particles):
                        bits |= _PARTICLE_NEXT if particle == following[0] else _PARTICLE_LATER
                        found[role_set] = found.get(role_set, 0) | bits
            hints[index], matches[index] = _summary(found)
        return numpy.array(hints), Tables.from_bytes(matches, columns=2)

    def _starting_with(self, word: str) -> tuple[int, bytes, dict[int, int], _ByParticle]:
        found: dict[_Alias, int] = defaultdict(int)
        for form in sorted(loose_forms(word)):
            for alias, part_of_speech in self._by_first_word.get(form, ()):
                found[alias] |= 1 << 2 * part_of_speech + (form != word)
        plain = {alias.role_set: bits for alias, bits in found.items() if not alias.particles}
        phrases: _ByParticle = defaultdict(list)
        for alias, bits in found.items():
            if alias.particles:
                phrases[alias.particles[0]].append((alias, bits))
        return *_summary(plain), plain, phrases


def _summary(matches: dict[int, int]) -> tuple[int, bytes]:
    return reduce(or_, matches.values(), 0) << REACH, as_bytes(matches.items())
