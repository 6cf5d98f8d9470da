"""Whether one system is better than another."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy
from numpy import ndarray

_RESAMPLES_AT_A_TIME = 200


def f1_of(counts: ndarray) -> ndarray:
    """`counts` (..., 3) is correct, predicted and gold."""
    return 2 * counts[..., 0] / numpy.maximum(counts[..., 1] + counts[..., 2], 1e-9)


def paired_test(
    a: ndarray, b: ndarray, samples: int, confidence: float, seed: int
) -> dict[str, object]:
    """
    Two-sided approximate randomisation on the difference in F1, and a paired bootstrap's
    percentile interval. `a` and `b` (sentences, 3) are each system's counts.
    """
    from scipy import stats  # Takes half a second, which no other command should pay.

    counts = numpy.concatenate([a, b])

    def difference(first: ndarray, second: ndarray, axis: int) -> ndarray:
        return f1_of(counts[first.astype(int)].sum(-2)) - f1_of(counts[second.astype(int)].sum(-2))

    rows = numpy.arange(len(a)), len(a) + numpy.arange(len(b))
    options = {"vectorized": True, "n_resamples": samples, "batch": _RESAMPLES_AT_A_TIME}
    test = stats.permutation_test(rows, difference, permutation_type="samples", rng=seed, **options)
    interval = stats.bootstrap(
        rows,
        difference,
        paired=True,
        confidence_level=confidence,
        method="percentile",
        rng=seed,
        **options,
    ).confidence_interval
    return {"p_value": float(test.pvalue), "confidence_interval": list(map(float, interval))}


def violation_ratio(a: ndarray, b: ndarray) -> ndarray:
    """
    The share of the squared distance between two quantile functions in which `a` is the lower:
    0 where `a` dominates. The scores lie along the last axis.
    """
    # Both step functions are constant on each of these equal steps.
    steps = math.lcm(a.shape[-1], b.shape[-1])
    first, second = (numpy.sort(x).repeat(steps // x.shape[-1], axis=-1) for x in (a, b))
    squares = (first - second) ** 2
    total = squares.sum(-1)
    violated = (squares * (first < second)).sum(-1)
    return numpy.divide(violated, total, out=numpy.full_like(total, 0.5), where=total > 0)


def almost_stochastic_dominance(
    a: Sequence[float], b: Sequence[float], samples: int, confidence: float, seed: int
) -> float:
    """Dror et al.'s (2019) upper bound on the violation ratio. Below 0.5, `a` tends to win."""
    generator = numpy.random.default_rng(seed)
    resampled = violation_ratio(*(generator.choice(x, (samples, len(x))) for x in (a, b)))
    ratio = violation_ratio(numpy.asarray(a, float), numpy.asarray(b, float))
    return float(numpy.clip(ratio + NormalDist().inv_cdf(confidence) * resampled.std(), 0, 1))
