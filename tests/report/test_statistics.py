"""The small pieces behind the report's numbers and words."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stopsum.calibration.sums_designs import study_of, two_groups
from stopsum.core.diagnostics import convergence, shortfalls
from stopsum.core.findings import Findings
from stopsum.core.outliers import distance_from_others
from stopsum.core.posterior import Posterior
from stopsum.core.prior_summary import prior_table
from stopsum.core.priors import Prior
from stopsum.core.sensitivity import log_prior_terms, prior_sensitivity
from stopsum.core.truth import draw_from_prior
from stopsum.core.wording import number, with_interval
from stopsum.report.tables import latex
from stopsum.sums.effects import effect_draws
from stopsum.sums.sentences import sentences
from stopsum.sums.simulate import blank_model


def posterior_of(coefficients, sds=None, correlations=None, **stats):
    none = coefficients[..., :0]
    parts = (none if draws is None else draws for draws in (sds, correlations))
    return Posterior(coefficients, *parts, none, stats)


@given(st.floats(1e-8, 1e14), st.sampled_from([-1, 1]))
def test_a_number_keeps_three_digits(size, sign):
    assert float(number(sign * size).replace(",", "")) == pytest.approx(sign * size, rel=5.1e-3)


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e4))
def test_an_interval_is_never_rounded_shut(mean, reach):
    text = with_interval(mean, mean - reach, mean + reach)
    shown = [float(x.replace(",", "")) for x in re.fullmatch(r"(.*) \[(.*), (.*)\]", text).groups()]
    assert shown == pytest.approx([mean, mean - reach, mean + reach], abs=0.11 * reach)


def test_a_ratio_and_its_change_agree_on_whether_there_is_an_effect(rng):
    """Every other draw has a positive effect, so any regular sample of them would mislead."""
    study = study_of(frequency={"family": "poisson"})
    model = blank_model(study, two_groups(5))
    draws = rng.normal(0, 0.01, (4000, model.hierarchy.n_coefficients))
    draws[:, model.hierarchy.coefficients["magnitude"].start + 1] = np.tile([0.5, -0.5], 2000)
    (text,) = sentences(study, model, draws, effect_draws(study, model, draws))
    ratio, change = (float(lower) for lower in re.findall(r"\[(\S+),", text)[:2])
    assert ratio < 1 and change < 0


@given(st.text(alphabet="ab \\{}$&#^_%~<>[]*\n"))
def test_latex_leaves_no_special_character_at_work(text):
    harmless = r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[][*]\}|[ab ]"
    assert re.sub(harmless, "", latex(text)) == ""


@given(st.lists(st.integers(-50, 50), min_size=4, max_size=12, unique=True))
def test_distance_from_the_others(values):
    values = np.array(values, float)
    others = [np.delete(values, at) for at in range(len(values))]
    plain = [(x - rest.mean()) / rest.std(ddof=1) for x, rest in zip(values, others, strict=True)]
    assert distance_from_others(values) == pytest.approx(plain, abs=1e-6)


def test_sticky_tails_and_sticky_energy_fall_short(rng):
    draws = rng.normal(size=(4, 1000, 1))
    assert shortfalls(convergence(posterior_of(draws, energy=draws[..., 0]))) == []
    wandering = posterior_of(draws, energy=draws[..., 0].cumsum(axis=1))
    assert "E-BFMI" in shortfalls(convergence(wandering))[0]
    draws[:, 200:250] = -3 - rng.random((4, 50, 1))
    assert any("tail ESS" in found for found in shortfalls(convergence(posterior_of(draws))))


@pytest.mark.parametrize("huang_wand", [False, True])
def test_the_log_prior_is_that_of_the_prior_draws(huang_wand, rng):
    """Stein's identity: under a density p, E[x d log p / dx] is -1, which a wrong power misses."""
    model = blank_model(study_of("1 + (1 | participant)"), two_groups(4, 2))
    hierarchy, prior = model.hierarchy, Prior(**vars(model.prior) | {"huang_wand": huang_wand})
    drawn = np.array([draw_from_prior(hierarchy, prior, rng)[0] for _ in range(4000)])[None]
    coefficients, sds, r = np.split(drawn, [hierarchy.n_coefficients, -1], axis=-1)

    def log_density(coefficients, sds, r):
        terms = log_prior_terms(hierarchy, prior, posterior_of(coefficients, sds, r))
        return sum(terms.values())

    step, here = 1e-6, log_density(coefficients, sds, r)
    centred = coefficients - prior.location
    slopes = [
        (log_density(coefficients + step * centred, sds, r) - here) / centred.shape[-1],
        (log_density(coefficients, sds * (1 + step), r) - here) / 2,
        log_density(coefficients, sds, r + step * r * (1 - r**2)) - here,
    ]
    expected = [-1, -1, -1 + 3 * np.mean(r**2)]
    assert np.mean(slopes, axis=1) / step == pytest.approx(expected, abs=0.08)


def test_the_shift_is_that_of_a_normal_model_refitted_with_half_the_prior(rng):
    """Data of mean 3 and precision 25, under a standard normal prior."""
    model = blank_model(study_of("1", frequency={"family": "poisson"}), two_groups(4))
    size = model.hierarchy.n_coefficients
    prior = Prior(np.eye(size), np.zeros(size), np.ones(size), np.empty(0))
    draws = np.zeros((4, 5000, size))
    draws[..., 0] = rng.normal(75 / 26, 26**-0.5, (4, 5000))
    found = Findings("", model.hierarchy, {("a", "b"): draws[..., 0].ravel()}, prior=prior)
    table, (warning,) = prior_sensitivity(found, posterior_of(draws), None)
    exact = (75 / 25.5 - 75 / 26) * 26**0.5
    assert table.rows["Shift (SDs)"][0] == pytest.approx(exact, rel=0.1)
    assert "prior on frequency Intercept" in warning


def test_priors_in_natural_units():
    study = study_of(priors={"frequency": {"group[b]": "normal(0.5, 0.2)"}})
    model = blank_model(study, two_groups(4))
    found = Findings("", model.hierarchy, {}, prior=model.prior, scales={"frequency": ("log", "n")})
    row = prior_table(found).rows.set_index("Prior").loc["normal(0.5, 0.2)"]
    low, high = stats.lognorm.interval(0.95, 0.2, scale=np.exp(0.5))
    assert list(row) == ["frequency", "group[b]", f"ratio: {low:.1f} to {high:.1f}"]
