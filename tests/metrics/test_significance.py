from itertools import product

import numpy
import pytest

from fsrl_plugins.metrics.significance import (
    almost_stochastic_dominance,
    f1_of,
    paired_test,
    violation_ratio,
)


def counts(rng, size, skill):
    gold = numpy.arange(size) % 4 + 1
    correct = rng.binomial(gold, skill)
    return numpy.stack([correct, correct + rng.integers(2, size=size), gold], axis=1)


@pytest.mark.parametrize("seed", range(3))
def test_the_p_value_equals_a_count_of_every_swap(seed):
    rng = numpy.random.default_rng(seed)
    a, b = counts(rng, 8, 0.9), counts(rng, 8, 0.6)

    def difference(swaps):
        swaps = numpy.array(swaps)[:, None]
        return abs(f1_of(numpy.where(swaps, b, a).sum(0)) - f1_of(numpy.where(swaps, a, b).sum(0)))

    extreme = [
        difference(each) >= difference([0] * 8) - 1e-12 for each in product((0, 1), repeat=8)
    ]
    assert paired_test(a, b, 999, 0.95, 0)["p_value"] == pytest.approx(numpy.mean(extreme))


def test_the_interval_holds_the_difference_and_leaves_out_zero_when_it_is_clear():
    rng = numpy.random.default_rng(0)
    a, b = counts(rng, 300, 0.9), counts(rng, 300, 0.7)
    low, high = paired_test(a, b, 500, 0.95, 0)["confidence_interval"]
    assert 0 < low < f1_of(a.sum(0)) - f1_of(b.sum(0)) < high


@pytest.mark.parametrize("seed", range(5))
def test_the_violation_ratio_equals_the_integral(seed):
    rng = numpy.random.default_rng(seed)
    a, b = rng.normal(size=4), rng.normal(size=7)
    points = (numpy.arange(28_000) + 0.5) / 28_000
    gap = numpy.subtract(*(numpy.quantile(x, points, method="inverted_cdf") for x in (a, b)))
    assert violation_ratio(a, b) == pytest.approx((gap[gap < 0] ** 2).sum() / (gap**2).sum())


def test_dominance():
    high, low = [0.8, 0.81, 0.82], [0.7, 0.71, 0.72]
    assert almost_stochastic_dominance(high, low, 500, 0.95, 0) == 0
    assert almost_stochastic_dominance(low, high, 500, 0.95, 0) == 1
    assert almost_stochastic_dominance(low, low, 500, 0.95, 0) > 0.5
