"""Stan's log likelihood against a plain one: event by event, in SciPy, integrated on a grid."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, gammaln, logsumexp

from stan_draws import raw_draws
from stopsum.calibration.sums_designs import study_of, two_groups
from stopsum.sums.build import build_model
from stopsum.sums.data import Observed
from stopsum.sums.simulate import blank_model, invent

GRID = np.linspace(-9, 9, 1801)
LOG_WEIGHTS = stats.norm.logpdf(GRID) + np.log(GRID[1] - GRID[0])
COUNTS = ["poisson", "negative_binomial", "poisson_lognormal", "com_poisson"]
MAGNITUDES = ["gamma", "lognormal", "exponential", "inverse_gaussian"]
LAG = {"autocorrelation": {"order": "round"}}
each_magnitude_option = pytest.mark.parametrize(
    "options",
    [
        {},
        {"unit_effect": False},
        {"unit_sd": "group", "dispersion": "group"},
        {"formula": "group + w"},
        {"formula": "group + w"} | LAG,
        {"unit_effect": False} | LAG,
    ],
    ids=["plain", "no unit effect", "scale formulas", "event level", "lag", "lag alone"],
)


def magnitude_study(family, options):
    options = options | ({"dispersion": None} if family == "exponential" else {})
    return study_of(frequency={"family": "poisson"}, magnitude={"family": family} | options)


def plain_count(family, k, mean, dispersion):
    if family == "poisson":
        return stats.poisson.logpmf(k, mean)
    if family == "negative_binomial":
        shape = (0.01 + dispersion) ** -2
        return stats.nbinom.logpmf(k, shape, shape / (shape + mean))
    if family == "poisson_lognormal":
        rates = mean * np.exp(dispersion * GRID - dispersion**2 / 2)
        return logsumexp(stats.poisson.logpmf(k, rates) + LOG_WEIGHTS)
    nu, every = 1 + dispersion, np.arange(3000)
    rate = mean * (mean + 0.5 + 0.5 * np.exp(-2 * mean)) ** dispersion
    terms = every * np.log(rate) - nu * gammaln(every + 1)
    return terms[k] - logsumexp(terms)


def plain_magnitude(family, z, location, spread):
    scale = np.exp(location)
    if family == "gamma":
        return stats.gamma.logpdf(z, spread**-2, scale=scale * spread**2)
    if family == "exponential":
        return stats.expon.logpdf(z, scale=scale)
    if family == "lognormal":
        return stats.lognorm.logpdf(z, spread, scale=scale)
    return stats.invgauss.logpdf(z, spread**2, scale=scale / spread**2)


def linear(p, prefix, unit, default=0.0):
    intercept = p.get(f"{prefix} Intercept", p.get(prefix.removesuffix(":"), default))
    return intercept + p.get(f"{prefix} group[b]", 0) * (unit.group == "b")


def plain_log_likelihood(study, observed, p):
    family, dispersion = study.frequency.family, np.exp(p.get("frequency log(dispersion)", 0))
    log_likelihood, residual = 0.0, {}
    for unit in observed.units.itertuples():
        exposure = unit.years if study.data.exposure else 1.0
        base = exposure * np.exp(linear(p, "frequency", unit))
        rho = np.tanh(p.get("frequency atanh(autocorrelation)", 0))
        mean = base * np.exp(rho * residual.get(unit.participant, 0))
        residual[unit.participant] = np.log((1 + unit.n) / (1 + base))
        if study.frequency.wants_hurdle:
            chance = expit(linear(p, "occurrence", unit) + np.log(exposure))
            log_likelihood += stats.bernoulli.logpmf(unit.n > 0, chance)
        truncated = study.frequency.wants_hurdle or not study.data.units
        if unit.n or not truncated:
            log_likelihood += plain_count(family, unit.n, mean, dispersion)
            log_likelihood -= truncated * np.log1p(
                -np.exp(plain_count(family, 0, mean, dispersion))
            )
        if unit.n:
            log_likelihood += plain_unit(study, observed, unit, mean, p)
    return log_likelihood


def plain_unit(study, observed, unit, mean, p):
    location = linear(p, "magnitude", unit) + p.get("magnitude kappa", 0) * np.log(
        unit.n / (1 + mean)
    )
    location = location + GRID[:, None] * np.exp(
        linear(p, "magnitude log(unit_sd):", unit, -np.inf)
    )
    spread = np.exp(linear(p, "magnitude log(dispersion):", unit))
    if observed.magnitudes is None:
        each = plain_magnitude("gamma", unit.total, location + np.log(unit.n), spread / unit.n**0.5)
        return logsumexp(each[:, 0] + LOG_WEIGHTS)
    own = observed.unit_of == unit.Index
    z = observed.magnitudes[own]
    slope = p.get("magnitude w", 0) * (
        observed.event_columns["w"][own] if "magnitude w" in p else z
    )
    location = location + np.asarray(slope)
    rho = np.tanh(p.get("magnitude atanh(autocorrelation)", 0))
    location[:, 1:] += rho * (np.log(z) - location)[:, :-1]
    each = plain_magnitude(study.magnitude.family[0], z, location, spread)
    return logsumexp(each.sum(axis=1) + LOG_WEIGHTS)


def simulated(study, rng, rounds=1, **changes):
    units = two_groups(12 // rounds, rounds)
    units["years"] = rng.uniform(0.5, 2, len(units))
    event_level = "w" in study.magnitude.formula.split()
    events = units.iloc[:0, :0].assign(w=rng.integers(3, size=4 * len(units)).astype(float))
    blank = blank_model(study, units, events if event_level else None)
    truth = {"frequency Intercept": 1.0, "frequency group[b]": 0.4, "magnitude Intercept": 5.0}
    truth |= {"frequency log(dispersion)": -0.5, "occurrence Intercept": 1.0, "magnitude w": 0.3}
    for name, value in (("dispersion", -0.7), ("unit_sd", -1.2)):
        truth |= {f"magnitude log({name})": value, f"magnitude log({name}): Intercept": value}
    known = [" ".join(name) for name in blank.hierarchy.coefficient_names]
    return invent(blank, {k: v for k, v in (truth | changes).items() if k in known}, rng)


def assert_same_density(study, observed, tolerance=2e-3):
    model = build_model(study, observed, study.fits[0])
    draws = raw_draws(model)
    names = [" ".join(name) for name in model.hierarchy.coefficient_names]
    plain = [
        plain_log_likelihood(study, observed, dict(zip(names, row, strict=True)))
        for row in draws["coefficients"]
    ]
    assert np.ptp(plain) > 0.5
    assert np.ptp(draws["log_likelihood"] - plain) < tolerance


@pytest.mark.parametrize("family", COUNTS)
@pytest.mark.parametrize("zeros", ["seen", "truncated", "hurdle"])
def test_count_families(family, zeros, rng):
    study = study_of(
        frequency={"family": family, "hurdle": str(zeros == "hurdle")},
        data={"exposure": "years"} | ({"units": None} if zeros == "truncated" else {}),
    )
    assert_same_density(study, simulated(study, rng))


@pytest.mark.parametrize(
    ("family", "log_mean", "log_dispersion"),
    [
        ("com_poisson", 5.5, 0.5),
        ("com_poisson", 3.0, 0.0),
        ("com_poisson", 1.0, 2.5),
        ("poisson_lognormal", 0.0, 0.7),
        ("poisson_lognormal", 4.0, -1.0),
        ("negative_binomial", 4.0, -5.0),
    ],
)
def test_counts_far_from_the_usual(family, log_mean, log_dispersion, rng):
    study = study_of(frequency={"family": family}, magnitude={"unit_effect": False})
    changes = {"frequency Intercept": log_mean, "frequency log(dispersion)": log_dispersion}
    assert_same_density(study, simulated(study, rng, **changes))


@pytest.mark.parametrize("family", MAGNITUDES)
@each_magnitude_option
def test_magnitude_families(family, options, rng):
    study = magnitude_study(family, options)
    assert_same_density(study, simulated(study, rng))


@pytest.mark.parametrize("family", ["gamma", "inverse_gaussian"])
@pytest.mark.parametrize("options", [{}, LAG], ids=["plain", "lag"])
@pytest.mark.parametrize("log_spread", [0.3, 0.7])
def test_wide_unit_effects_on_few_noisy_events(family, options, log_spread, rng):
    study = magnitude_study(family, options)
    wide = {"magnitude log(unit_sd)": log_spread, "magnitude log(dispersion)": log_spread}
    assert_same_density(study, simulated(study, rng, **wide, **{"frequency Intercept": 0.3}))


def test_draws_far_past_the_polynomials_range(monkeypatch, rng):
    """A narrow range comes with 21 nodes, which reach an SD of 2. The prior keeps below that."""
    for module in ("frequency", "magnitude"):
        monkeypatch.setattr(f"stopsum.sums.{module}.widest_near", lambda *_: 0.0)
    priors = {"frequency": {"log(dispersion)": "normal(0, 0.2)"}}
    study = study_of(frequency={"family": "poisson_lognormal", "hurdle": "true"}, priors=priors)
    wide = {"magnitude log(unit_sd)": 0, "magnitude log(dispersion)": 0}
    assert_same_density(study, simulated(study, rng, **wide, **{"frequency log(dispersion)": 0}))


@pytest.mark.parametrize("hurdle", ["true", "false"])
def test_autocorrelated_counts(hurdle, rng):
    study = study_of(frequency={"family": "negative_binomial", "hurdle": hurdle} | LAG)
    assert_same_density(study, simulated(study, rng, rounds=4))


@pytest.mark.parametrize("family", ["gamma", "exponential"])
def test_counts_and_totals_alone(family, rng):
    study = study_of(frequency={"family": "poisson"}, magnitude={"family": family})
    assert_same_density(study, Observed(simulated(study, rng).units, None))


@pytest.mark.parametrize(
    ("family", "rounds"), [("gamma", 1), ("gamma", 2), ("lognormal", 1), ("lognormal", 2)]
)
def test_published_models(family, rounds, rng):
    """The rates are sampled, so the plain version follows the program's standardisation of them."""
    sections = {"magnitude": {"family": family}, "data": {"units": None}}
    observed = simulated(study_of(**sections), rng, rounds, **{"frequency Intercept": 2.0})
    model = build_model(study_of(**sections, variant="published"), observed, f"published_{family}")
    draws = raw_draws(model)
    names = [" ".join(name) for name in model.hierarchy.coefficient_names]
    plain = np.zeros(len(draws["coefficients"]))
    for at, row in enumerate(draws["coefficients"]):
        p = dict(zip(names, row, strict=True))
        for unit, latent in zip(
            observed.units.itertuples(), draws["standard_latent"][at], strict=True
        ):
            z = observed.magnitudes[observed.unit_of == unit.Index]
            plain[at] += plain_published(family, rounds > 1, unit, z, latent, p)
    assert np.ptp(draws["log_likelihood"] - plain) < 2e-3


def plain_published(family, three_level, unit, z, latent, p):
    mean, location = np.exp(linear(p, "frequency", unit)), linear(p, "magnitude", unit)
    q = (0.01 + np.exp(p["frequency log(dispersion)"])) ** -2
    spread, sd = np.exp(p["magnitude log(dispersion)"]), np.exp(p["magnitude log(unit_sd)"])
    total_sd = np.exp(p.get("total log(sd)", 0))

    evidence = unit.n / spread**2
    unsure = 1 / (evidence + sd**-2)
    own = np.log(z.mean()) if family == "gamma" else np.log(z).mean()
    size = unsure * (evidence * own + location / sd**2)
    by_total = (
        1 / (unsure + 1 / evidence)
        if family == "gamma"
        else (not three_level) / (unsure + total_sd**2)
    )
    curvature = unit.n + q + by_total
    centre = (unit.n + q) * np.log((unit.n + q) / (1 + q / mean)) + by_total * (
        np.log(z.sum()) - size
    )
    rate = np.exp(centre / curvature + latent / np.sqrt(curvature))

    mu = location + sd * GRID
    if family == "gamma":
        of_total = stats.gamma.logpdf(z.sum(), rate / spread**2, scale=np.exp(mu) * spread**2)
    else:
        median = mean * np.exp(location) if three_level else rate * np.exp(mu)
        of_total = stats.lognorm.logpdf(z.sum(), total_sd, scale=median)
    of_events = plain_magnitude(family, z, mu[:, None], spread).sum(axis=1)
    of_count = stats.gamma.logpdf(rate, q, scale=mean / q) + stats.poisson.logpmf(unit.n, rate)
    return (
        of_count + np.log(rate / np.sqrt(curvature)) + logsumexp(of_events + of_total + LOG_WEIGHTS)
    )
