import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, optimize, stats

from stopsum.classical import regressions
from stopsum.classical.regressions import Sums
from stopsum.classical.simulation_method import fit_counts, fit_magnitudes


@pytest.fixture
def x(rng):
    return np.c_[np.ones(80), np.arange(80) % 2, rng.normal(2000, 3, 80)]


def mean_of(x):
    return np.exp(1.5 + 0.4 * x[:, 1] + 0.1 * (x[:, 2] - 2000))


def centred(x):
    return x - [0, 0, 2000]


def test_negative_binomial_agrees_with_statsmodels(x, rng):
    exposure = rng.uniform(0.5, 2, 80)
    n = rng.poisson(exposure * mean_of(x) * rng.gamma(3, 1 / 3, (3, 80)))
    histogram = np.array([np.bincount(one, minlength=n.max() + 1) for one in n])
    ours = regressions.negative_binomial(x, np.ones(n.shape), n, histogram, np.log(exposure))
    for at, y in enumerate(n):
        full = sm.NegativeBinomial(y, centred(x), exposure=exposure).fit(disp=0, gtol=1e-8)
        family = sm.families.NegativeBinomial(alpha=full.params[-1])
        theirs = sm.GLM(y, x, family, exposure=exposure).fit(tol=1e-12)
        assert ours.dispersion[at] == pytest.approx(full.params[-1], rel=1e-4)
        assert ours.coefficients[at] == pytest.approx(theirs.params, rel=1e-5)
        assert ours.errors[at] == pytest.approx(theirs.bse, rel=1e-4)


def test_under_dispersed_counts_get_the_poisson_fit(x, rng):
    n = rng.binomial(6, 0.7, 80)
    ours = fit_counts(x, n, np.zeros(80), "negative_binomial", truncated=False)
    assert ours.errors[0] == pytest.approx(sm.GLM(n, x, sm.families.Poisson()).fit().bse, rel=1e-4)


def test_truncated_counts_agree_with_statsmodels(x, rng):
    x = np.tile(centred(x), (5, 1))
    n = rng.poisson(np.exp(0.5 * x[:, 1]) * rng.gamma(2, 0.5, 400))
    x, n = x[n > 0], n[n > 0]
    ours = fit_counts(x, n, np.zeros(len(n)), "negative_binomial", truncated=True)
    # Its default optimiser steps to a negative dispersion, and stops there.
    simplex = {"method": "nm", "maxiter": 2000, "xtol": 1e-6, "disp": 0}
    theirs = sm.TruncatedLFNegativeBinomialP(n, x).fit([0.1, 0.1, 0.1, 1], **simplex)
    assert np.r_[ours.coefficients[0], ours.dispersion] == pytest.approx(theirs.params, abs=2e-3)


def test_gamma_and_linear_agree_with_statsmodels(x, rng):
    y = mean_of(x) * rng.gamma(2, 0.5, (3, 80))
    gamma, linear = regressions.gamma(x, Sums.of_each(y)), regressions.linear(x, Sums.of_each(y))
    for at, one in enumerate(y):
        glm = sm.GLM(one, x, sm.families.Gamma(sm.families.links.Log())).fit(tol=1e-13)
        for ours, theirs in ((gamma, glm), (linear, sm.OLS(one, x).fit())):
            assert ours.coefficients[at] == pytest.approx(theirs.params, rel=1e-4)
            assert ours.errors[at] == pytest.approx(theirs.bse, rel=1e-4)


def test_lognormal_magnitudes_agree_with_statsmodels(x, rng):
    x, n = centred(x), rng.integers(1, 12, 80)
    unit = np.arange(80).repeat(n)
    logs = (5 + 0.3 * x[:, 1] + rng.normal(0, 0.3, 80))[unit] + rng.normal(0, 0.5, len(unit))
    ours = fit_magnitudes(x, n, np.exp(logs), "lognormal", unit_effect=True)
    theirs = sm.MixedLM(logs, x[unit], unit).fit(gtol=1e-7)
    assert ours.coefficients[0] == pytest.approx(theirs.fe_params, abs=1e-5)
    assert ours.unit_variance[0] == pytest.approx(theirs.cov_re[0, 0], rel=1e-3)
    assert ours.dispersion[0] == pytest.approx(theirs.scale, rel=1e-3)
    # statsmodels also allows for the variances being estimated, which lme4 and we do not.
    assert ours.errors[0] == pytest.approx(theirs.bse_fe, rel=5e-3)


def test_gamma_magnitudes_maximise_the_likelihood_of_the_events(rng):
    x, n = np.c_[np.ones(30), np.arange(30) % 2], rng.integers(1, 9, 30)
    unit, effects = np.arange(30).repeat(n), np.linspace(-6, 6, 121)
    z = np.exp(5 + 0.3 * x[:, 1] + rng.normal(0, 0.4, 30))[unit] * rng.gamma(3, 1 / 3, len(unit))

    def loss(point):
        shape, mean = np.exp(point[2]), np.exp(x @ point[:2] + np.exp(point[3]) * effects[:, None])
        each = stats.gamma.logpdf(z, shape, scale=mean[:, unit] / shape)
        by_unit = np.exp(np.add.reduceat(each, n.cumsum() - n, axis=1)).T * stats.norm.pdf(effects)
        return -np.log(integrate.trapezoid(by_unit, effects)).sum()

    ours = fit_magnitudes(x, n, z, "gamma", unit_effect=True)
    found = np.r_[ours.coefficients[0], -np.log(ours.dispersion), np.log(ours.unit_variance) / 2]
    assert found == pytest.approx(optimize.minimize(loss, [5, 0, 1, -1]).x, abs=2e-3)


def test_a_data_set_with_no_fit_spoils_no_other():
    x = np.array([[1.0, 0], [1, 1]])
    fits = regressions.poisson(x, np.full((2, 2), 10.0), np.array([[20.0, 0], [20, 40]]))
    assert np.isnan(fits.coefficients[0]).all()
    assert fits.coefficients[1] == pytest.approx(np.log([2, 2]))
