"""A link is a small id for how a candidate word stands to the predicate: side and tree path."""

import numpy
from numpy import ndarray

# Paths of up to this many steps up from the predicate, and as many down, are told apart.
_STEPS = 3
_FAR = (_STEPS + 1) ** 2
LINKS = 2 * (_FAR + 1)


def ancestors_of(heads: ndarray) -> ndarray:
    """(batch, words) heads -> (batch, words, 1 + steps): each word, its head, and so on, or -1."""
    parents = numpy.pad((heads - 1).clip(min=-1), ((0, 0), (0, 1)), constant_values=-1)
    chain = [numpy.broadcast_to(numpy.arange(heads.shape[1]), heads.shape)]
    for _ in range(_STEPS):
        chain.append(numpy.take_along_axis(parents, chain[-1], axis=1))
    return numpy.stack(chain, axis=-1)


def link_ids(
    ancestors: ndarray | None, sentence: ndarray, predicate: ndarray, candidate: ndarray
) -> ndarray:
    paths = numpy.full(len(sentence), _FAR)
    if ancestors is not None:
        up, down = ancestors[sentence, predicate, :, None], ancestors[sentence, candidate, None]
        meets = ((up == down) & (up >= 0)).reshape(-1, _FAR)
        paths = numpy.where(meets.any(1), meets.argmax(1), _FAR)
    return 2 * paths + (candidate < predicate)
