import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from stopsum.classical.totals import Count, Magnitude, lattice, total_distribution
from stopsum.errors import StopsumError
from stopsum.reproduce.classical import totals

GAMMA = Magnitude.gamma(2, 500)


def test_reference_values_hold_by_every_exact_method():
    results = list(totals.results())
    assert [r for r in results if r.status == "failed"] == []
    assert sum(r.status == "passed" for r in results) == 17


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (GAMMA, stats.gamma(2, scale=500)),
        (Magnitude.exponential(300), stats.expon(scale=300)),
        (Magnitude.lognormal(6, 0.8), stats.lognorm(0.8, scale=np.exp(6))),
        (Magnitude.inverse_gaussian(600, 900), stats.invgauss(600 / 900, scale=900)),
    ],
)
def test_magnitudes_agree_with_scipy(ours, theirs):
    assert ours.moments == pytest.approx([theirs.moment(order) for order in (1, 2, 3)])
    assert ours.above(700.0) == pytest.approx(theirs.sf(700))
    assert ours.limited(700.0) == pytest.approx(integrate.quad(theirs.sf, 0, 700)[0])
    second = integrate.quad(lambda z: 2 * z * theirs.sf(z), 0, 700)[0]
    assert ours.limited(700.0, 2) == pytest.approx(second)
    one = total_distribution(Count.from_probabilities([0, 1]), ours)
    levels = [0.001, 0.5, 0.999]
    assert one.quantile(levels) == pytest.approx(theirs.ppf(levels), rel=3e-4)


def logs(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


@given(
    mean=logs(0.001, 300),
    shape=st.none() | logs(0.3, 50),
    zero=st.none() | st.floats(0, 0.9),
    family=st.sampled_from(["gamma", "inverse_gaussian"]),
    spread=logs(0.1, 1.7),
    scale=logs(1e-3, 1e6),
    level=st.floats(0.02, 0.999),
)
def test_the_fft_agrees_with_the_series(mean, shape, zero, family, spread, scale, level):
    count = Count.negative_binomial(mean, shape) if shape else Count.poisson(mean)
    count = count if zero is None else count.with_zero(zero)
    ours, exact = (
        total_distribution(count, Magnitude(family, scale, spread), m) for m in ("fft", "series")
    )
    p = count.zero + (1 - count.zero) * level
    quantile = exact.quantile(p)
    assert ours.quantile(p) == pytest.approx(quantile, rel=1e-3)
    assert ours.tail_mean(p) == pytest.approx(exact.tail_mean(p), rel=1e-3)
    assert ours.cdf([-1, 0, quantile, np.inf]) == pytest.approx([0, count.zero, p, 1], abs=3e-4)


@pytest.mark.parametrize("method", ["panjer", "simulation"])
def test_other_methods_agree_on_lognormal_magnitudes(method):
    parts = Count.negative_binomial(4, 2).with_zero(0.3), Magnitude.lognormal(1, 0.7)
    ours, fft = total_distribution(*parts, method), total_distribution(*parts)
    levels, tolerance = [0.2, 0.5, 0.95], 1e-2 if method == "simulation" else 1e-6
    assert ours.quantile(levels) == pytest.approx(fft.quantile(levels), rel=tolerance)
    assert ours.tail_mean(levels) == pytest.approx(fft.tail_mean(levels), rel=tolerance)


def test_a_heavy_tail_leaves_the_body_precise():
    total = total_distribution(Count.from_probabilities([0, 1]), Magnitude.lognormal(0, 2))
    levels = [0.05, 0.5, 0.9999]
    assert total.quantile(levels) == pytest.approx(stats.lognorm(2).ppf(levels), rel=3e-4)


def test_the_normal_power_beats_the_normal():
    normal, bent, exact = (
        total_distribution(Count.poisson(50), GAMMA, m)
        for m in ("normal", "normal_power", "series")
    )
    assert normal.quantile(0.99) == pytest.approx(stats.norm(exact.mean, exact.sd).ppf(0.99))
    assert normal.quantile(0.99) != pytest.approx(exact.quantile(0.99), rel=1e-2)
    assert bent.quantile(0.99) == pytest.approx(exact.quantile(0.99), rel=1e-3)
    assert bent.tail_mean(0.99) == pytest.approx(exact.tail_mean(0.99), rel=1e-3)
    assert bent.cdf(bent.quantile(0.9)) == pytest.approx(0.9)


def test_a_grid_that_cannot_hold_the_total_is_refused(monkeypatch):
    monkeypatch.setattr(lattice, "MOST_POINTS", 1024)
    with pytest.raises(StopsumError, match="No grid of up to 1,024 points"):
        total_distribution(Count.poisson(1000), GAMMA)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Count.poisson(-1), "mean must be"),
        (lambda: Magnitude.gamma(2, float("nan")), "scale must be"),
        (lambda: Count.from_probabilities([0.5, 0.4]), "add up to 1"),
        (lambda: total_distribution(Count.poisson(1), GAMMA, "panjar"), "Did you mean 'panjer'"),
        (lambda: total_distribution(Count.poisson(1), GAMMA).quantile(99.5), "from 0 to 1"),
        (lambda: total_distribution(Count.poisson(1), Magnitude.lognormal(0, 1), "series"), "fft"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(StopsumError, match=message):
        call()
