"""Stan's and NumPy's log likelihoods against SciPy's, trial by trial, and in both tails."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp

from detection import RATINGS, YES_NO, answered, design, study
from stan_draws import raw_draws
from stopsum.core.cmdstan import log_density
from stopsum.core.coordinates import Point, Space
from stopsum.pmwg.group import covariance_log_prior
from stopsum.sdt.model import SdtModel
from stopsum.sdt.particles import by_person
from stopsum.sdt.probit import log_between, log_probabilities
from stopsum.study import load_study
from support import prepared_from

FACTORS = "factors: {depth: [shallow, deep], block: [lax, strict]}\n"
CUTS = [-0.6, 0.0, 0.5, 1.0, 1.6]


def model_of(folder, text, trials):
    prepared = prepared_from(folder, text, trials=trials)
    return SdtModel(load_study(folder / "study.yaml"), prepared.counts)


def plain_log_likelihood(trials, p, first_signal):
    """`p` has the coefficients and group effects by name."""
    total = 0.0
    for t in trials.itertuples():

        def linear(prefix, t=t):
            value = p.get(f"{prefix} Intercept", 0) + p.get(f"{prefix} age", 0) * t.age
            for column in ("depth", "block"):
                value += p.get(f"{prefix} {column}[{getattr(t, column)}]", 0)
            for group in ("person", "word"):
                value += p.get(f"{prefix} Intercept | {group}[{getattr(t, group)}]", 0)
            return value

        evidence = (0, 1)
        if t.item == "old":
            evidence = (linear("sensitivity"), np.exp(linear("variance log(sd_ratio):")))
        if t.said in ("old", "new"):
            tail = stats.norm.logsf if t.said == "old" else stats.norm.logcdf
            total += tail(linear("criterion"), *evidence)
            continue
        cuts = np.cumsum([0, *(np.exp(linear(f"thresholds log(gap[{k}]):")) for k in range(2, 6))])
        cuts = np.r_[-np.inf, cuts - cuts[first_signal - 1] + linear("criterion"), np.inf]
        total += np.log(np.diff(stats.norm.cdf(cuts[t.said - 1 : t.said + 1], *evidence))[0])
    return total


@pytest.mark.parametrize(
    ("response", "more", "first_signal"),
    [
        (YES_NO, "", 1),
        (YES_NO, "variance: unequal", 1),
        (RATINGS, "thresholds: block + (1 | person)", 3),
        (RATINGS[:-1] + ", signal: [5, 6]}", "variance: equal", 4),
        (RATINGS[:-1] + ", signal: [2, 3, 4, 5, 6]}", "variance: {formula: depth}", 1),
    ],
)
def test_the_likelihood_is_scipys(response, more, first_signal, tmp_path, rng):
    trials = answered(design(5, 24), rng, 1.2, CUTS if "scale" in response else [0.5])
    formulas = "depth + age + (1 | person) + (1 | word)", "block + (1 | person)"
    model = model_of(tmp_path, study(response, *formulas, more=FACTORS + more), trials)
    hierarchy, draws = model.hierarchy, raw_draws(model)
    names = [" ".join(name) for name in hierarchy.coefficient_names] + hierarchy.effect_names
    values = np.hstack([draws["coefficients"], draws["effects"]])
    plain = [
        plain_log_likelihood(trials, dict(zip(names, row, strict=True)), first_signal)
        for row in values
    ]
    assert np.ptp(plain) > 0.5
    np.testing.assert_allclose(draws["log_likelihood"], plain, atol=1e-7)
    np.testing.assert_allclose(model.log_likelihood(hierarchy.predictor(values)), plain, atol=1e-7)


def test_huang_and_wands_prior_is_its_mixture_of_inverse_wisharts(tmp_path, rng):
    trials = answered(design(6, 24), rng, 1.2, [0.5])
    model = model_of(tmp_path, study(more="priors: tutorial"), trials)
    draws, plain, ours = raw_draws(model), [], []
    log_a = np.linspace(-10, 24, 137)
    for coefficients, sds, (r,) in zip(
        draws["coefficients"], draws["sds"], draws["correlations"], strict=True
    ):
        (covariance,) = model.hierarchy.covariances(sds, np.array([r]))

        def given_a(*logs, covariance=covariance):
            return stats.invwishart.logpdf(covariance, 3, np.diag(4 / np.exp(logs)))

        # The density is a product of one factor for each auxiliary variable.
        density = -given_a(0, 0)
        for along in np.eye(2):
            mixed = [given_a(*along * x) for x in log_a] + stats.invgamma.logpdf(np.exp(log_a), 0.5)
            density += logsumexp(mixed + log_a)
        root = np.log(np.linalg.det(covariance)) / 2
        ours.append(covariance_log_prior(root, np.diag(np.linalg.inv(covariance))) - density)
        log_jacobian = 3 * np.log(sds).sum() + np.log1p(-(r**2))
        plain.append(density + log_jacobian + stats.norm.logpdf(coefficients).sum())
    assert np.ptp(draws["log_prior"][:, 0] - plain) < 1e-5
    assert np.ptp(ours) < 1e-5


def stan_likelihood(model, coefficients):
    """The value and the gradient, for a model with no group effects."""
    size = len(coefficients)
    data = Space(model).stan_data(Point(np.zeros(size), np.empty(0)))
    data |= {"global_root": np.eye(size), "prior_scale": np.full(size, 1e12)}
    (found,) = log_density("sdt", data, np.array([coefficients], float))
    return found[0] - size * stats.norm.logpdf(0, scale=1e12), found[1:]


@pytest.mark.parametrize(
    ("criterion", "rating", "expected"),
    [
        (9, 2, -43.62822),  # log(Phi(10) - Phi(9))
        (-10, 2, -43.62822),
        (-40, 1, -804.6084),  # log Phi(-40)
        (39, 3, -804.6084),
        (40, 2, -804.6084),
        (-41, 2, -804.6084),
        (-0.5, 2, -0.9599163),  # the middle is 0, where the interval is mirrored
    ],
)
def test_both_tails(criterion, rating, expected, tmp_path):
    text = study("{column: said, scale: [1, 2, 3], signal: [2, 3]}", 1, 1, more="variance: equal")
    model = model_of(tmp_path, text, {"item": ["new", "old"], "said": [1, 3]})
    model = model.with_counts(np.outer([1, 0], np.arange(3) == rating - 1).astype(int))

    def ours(point):
        return model.log_likelihood(model.hierarchy.predictor(point))

    point = np.array([0.0, criterion, 0.0])
    value, gradient = stan_likelihood(model, point)
    assert [value, ours(point)] == pytest.approx([expected] * 2, rel=2e-7)
    numeric = [(ours(point + step) - ours(point - step)) / 2e-5 for step in 1e-5 * np.eye(3)]
    np.testing.assert_allclose(gradient, numeric, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("d", [1.0, 45.0, -45.0])
def test_the_yes_no_gradient(d, tmp_path):
    trials = {"item": ["new", "old", "old"], "said": ["new", "old", "new"]}
    value, gradient = stan_likelihood(model_of(tmp_path, study(YES_NO, 1, 1), trials), [d, 0.3])
    x = np.array([0.3, d - 0.3, 0.3 - d])
    slope = np.exp(stats.norm.logpdf(x) - stats.norm.logcdf(x))
    assert value == pytest.approx(stats.norm.logcdf(x).sum())
    assert gradient == pytest.approx([slope @ [0, 1, -1], slope @ [1, -1, 1]])


def test_the_information_is_the_expected_curvature(tmp_path, rng):
    model = model_of(tmp_path, study(RATINGS, 1, 1), answered(design(2, 40), rng, 1.0, CUTS))
    point = rng.normal(0, 0.4, model.hierarchy.n_rows)
    expected = model.with_counts(model.trials[:, None] * model.probabilities(point))
    direction = rng.normal(size=len(point)) * (np.arange(len(point)) < len(point) - 1)
    values = [expected.log_likelihood(point + step * direction) for step in (-1e-3, 0, 1e-3)]
    ours = sum(weight @ (rows @ direction) ** 2 for rows, weight in model.information(point))
    assert ours == pytest.approx(-np.diff(values, 2)[0] / 1e-6, rel=1e-4)


@pytest.mark.parametrize(("response", "cuts"), [(YES_NO, [0.5]), (RATINGS, CUTS)])
def test_pmwg_sees_the_same_likelihood(response, cuts, tmp_path, rng):
    text = study(response, "depth + (depth | person)", more=FACTORS + "sampler: pmwg")
    model = model_of(tmp_path, text, answered(design(4, 16), rng, 1.0, cuts))
    own = rng.normal(0, 0.5, (4, 3, model.hierarchy.n_coefficients))
    values = np.hstack([np.zeros_like(own[0]), own.transpose(1, 2, 0).reshape(3, -1)])
    expected = model.log_likelihood(model.hierarchy.predictor(values))
    np.testing.assert_allclose(by_person(model)(own).sum(axis=0), expected)


@given(st.floats(-60, 60), st.lists(st.floats(1e-3, 20), max_size=6))
def test_the_answers_probabilities_add_up_to_one(first, gaps):
    logs = log_probabilities(first + np.cumsum([0, *gaps]))
    assert np.isfinite(logs).all()
    assert np.exp(logs).sum() == pytest.approx(1)


@given(st.floats(-60, 60), st.floats(1e-3, 20))
def test_an_interval_and_its_mirror_image_are_equally_likely(lower, width):
    ends = np.array([[lower, -lower - width], [lower + width, -lower]])
    one, other = log_between(*ends)
    assert one == pytest.approx(other)
