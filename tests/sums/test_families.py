"""The Python side of the families: probabilities, generators and moments."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stopsum.sums.count_families import TITLES, draw_counts, draw_positive_counts, log_pmf
from stopsum.sums.count_moments import CountMoments
from stopsum.sums.magnitude_families import draw_noise, log_moment

families = st.sampled_from(list(TITLES))
COUNTS = np.arange(60_000)


@given(families, st.floats(-4, 4), st.floats(-3, 0))
def test_a_pmf_sums_to_one_and_has_its_mean(family, log_mean, log_dispersion):
    pmf = np.exp(log_pmf(family, COUNTS, log_mean, log_dispersion))
    assert pmf.sum() == pytest.approx(1, abs=2e-4)
    assert pmf @ COUNTS == pytest.approx(np.exp(log_mean), rel=0.06 if "com" in family else 1e-3)


@pytest.mark.parametrize("family", TITLES)
@pytest.mark.parametrize(("draw", "first"), [(draw_counts, 0), (draw_positive_counts, 1)])
@pytest.mark.parametrize("log_mean", [-3, 1.5, 6])
def test_draws_follow_the_pmf(family, draw, first, log_mean, rng):
    n = draw(family, np.full(20_000, float(log_mean)), -0.2, rng)
    cdf = np.exp(log_pmf(family, COUNTS[first:], log_mean, -0.2)).cumsum()
    seen = np.bincount(n - first, minlength=len(cdf))[: len(cdf)].cumsum() / len(n)
    assert np.abs(seen - cdf / cdf[-1]).max() < stats.kstwo.isf(1e-4, len(n))


@given(families, st.floats(-5, 4), st.floats(-3, -0.5), st.floats(-1.5, 0.3))
def test_interpolated_moments_equal_plain_sums(family, log_mean, log_dispersion, kappa):
    spread = np.array([0, -0.9, 0.4])
    dispersions, kappas = log_dispersion + spread, kappa + spread / 3
    found = CountMoments(family, dispersions, kappas)(log_mean + np.outer(np.ones(3), [0, 0.317]))
    k = COUNTS[1:20_000]
    pmf = np.exp(log_pmf(family, k, log_mean + 0.317, log_dispersion))
    plain = np.log([pmf.sum(), pmf @ k / pmf.sum(), pmf @ k ** (1 + kappa) / pmf.sum()])
    np.testing.assert_allclose([values[0, 1] for values in found], plain, atol=4e-4)


@pytest.mark.parametrize("family", ["gamma", "lognormal", "inverse_gaussian"])
@pytest.mark.parametrize("power", [1, 0.4, -0.5])
def test_moments_of_the_noise(family, power, rng):
    powers = draw_noise(family, np.full(100_000, 0.6), rng) ** power
    expected = np.exp(log_moment(family, np.array(0.6), power))
    assert abs(powers.mean() - expected) < 4 * stats.sem(powers)
