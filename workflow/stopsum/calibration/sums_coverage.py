"""How often the 95% interval misses the true total effect, with 50 to 100 people a group."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import nbinom

from stopsum.calibration.case import Case, place, short_fit
from stopsum.calibration.sums_designs import study_of, two_groups
from stopsum.sums.build import build_model
from stopsum.sums.choose import choose_counts
from stopsum.sums.data import Observed
from stopsum.sums.effects import effect_draws
from stopsum.sums.simulate import blank_model, invent

BY_PERSON = "group + (1 | participant)"
ON_COUNT, ON_SIZE = 0.2, 0.1
SHARED = {
    "frequency group[b]": ON_COUNT,
    "magnitude Intercept": np.log(250),
    "magnitude group[b]": ON_SIZE,
    "magnitude log(dispersion)": np.log(0.5),
}
UNIT_SD = {"magnitude log(unit_sd)": np.log(0.25)}
NEGATIVE_BINOMIAL: dict[str, Any] = {"frequency": {"family": "negative_binomial"}}


@dataclass(frozen=True)
class Simulated:
    observed: Observed
    total_effect: float = ON_COUNT + ON_SIZE
    sections: dict[str, Any] = field(default_factory=dict)  # what its study file would say


Scenario = Callable[[int, np.random.Generator], Simulated]


def _people(frequency_sd: float, magnitude_sd: float, correlation: float) -> dict[str, float]:
    return {
        "frequency sd(Intercept | participant)": frequency_sd,
        "magnitude sd(Intercept | participant)": magnitude_sd,
        "groups cor(frequency Intercept, magnitude Intercept | participant)": correlation,
    }


def correlated(correlation: float, size: int, rng: np.random.Generator) -> Simulated:
    """Normal person effects, which the fitted model has only through kappa."""
    model = blank_model(study_of(BY_PERSON, frequency={"family": "poisson"}), two_groups(size))
    # Sampling noise leaves the observed logs with 0.84 of the latent correlation.
    truth = SHARED | {"frequency Intercept": np.log(20)} | _people(0.5, 0.3, correlation / 0.84)
    return Simulated(invent(model, truth, rng))


def lognormal_rates(size: int, rng: np.random.Generator) -> Simulated:
    model = blank_model(study_of(frequency={"family": "poisson_lognormal"}), two_groups(size))
    truth = SHARED | UNIT_SD | {"frequency Intercept": np.log(15), "frequency log(dispersion)": 0}
    return Simulated(invent(model, truth, rng))


def sparse_counts(size: int, rng: np.random.Generator) -> Simulated:
    """Mean counts of about 0.4 and 1, from exposures that differ by group. Kappa is -0.5."""
    shape, kappa = 2.0, -0.5
    sections: dict[str, Any] = {"data": {"exposure": "years"}}
    units = two_groups(size)
    units["years"] = (rng.uniform(0.2, 0.6, 2 * size) + 0.4 * (units["group"] == "b")).round(1)
    truth = {"frequency log(dispersion)": np.log(shape**-0.5 - 0.01), "magnitude kappa": kappa}
    model = blank_model(study_of(**sections, **NEGATIVE_BINOMIAL), units)
    k = np.arange(200)[:, None]
    totals = [
        (nbinom.pmf(k, shape, shape / (shape + m)) * k ** (1 + kappa) / (1 + m) ** kappa).sum()
        for m in np.outer(np.exp([0, ON_COUNT]), units["years"])
    ]
    effect = np.log(totals[1] / totals[0]) + ON_SIZE
    return Simulated(invent(model, SHARED | UNIT_SD | truth, rng), effect, sections)


def under_dispersed(size: int, rng: np.random.Generator) -> Simulated:
    """A fixed time, cut into 1 + binomial(3, p) events, with p 0.2 or 0.6.

    One unit in ten is empty. No family that can be fitted is this one.
    """
    units = two_groups(size)
    n = 1 + rng.binomial(3, np.where(units["group"] == "b", 0.6, 0.2))
    n *= rng.random(len(n)) > 0.1
    mean = (1000 * rng.lognormal(0, 0.2, len(n))).repeat(n) / n.repeat(n)
    return Simulated(Observed(units, None).with_outcome(n, rng.gamma(8, mean / 8), None), 0.0)


def three_level(size: int, rng: np.random.Generator) -> Simulated:
    model = blank_model(study_of(BY_PERSON, **NEGATIVE_BINOMIAL), two_groups(size, rounds=3))
    truth = {"frequency Intercept": 3.25, "frequency log(dispersion)": np.log(8**-0.5 - 0.01)}
    truth |= {"magnitude log(unit_sd)": np.log(0.15)} | _people(0.5, 0.3, -0.4)
    return Simulated(invent(model, SHARED | truth, rng), sections={"formula": BY_PERSON})


def _total(scenario: Scenario, rng: np.random.Generator, **changes: Any) -> dict[str, float]:
    simulated = scenario(int(rng.integers(50, 101)), rng)
    study, observed = study_of(**simulated.sections | changes), simulated.observed
    counts = choose_counts(study, observed)[0] if "joint" in study.variant else None
    model = build_model(study, observed, study.fits[0], counts)
    effects = effect_draws(study, model, short_fit(model, rng).pooled_coefficients)
    return {"total effect": place(simulated.total_effect, effects["total", "group[b]"], rng)}


def _over_dispersion(variant: str, family: str, rng: np.random.Generator) -> dict[str, float]:
    """The paper's own case: independent parts, and negative binomial counts."""
    sections: dict[str, Any] = NEGATIVE_BINOMIAL | {"magnitude": {"family": family}}
    dispersion = {"frequency log(dispersion)": np.log(10**-0.5 - 0.01)}
    truth = SHARED | UNIT_SD | dispersion | {"frequency Intercept": np.log(20)}
    blank = blank_model(study_of(**sections, data={"units": None}), two_groups(50))
    study = study_of(**sections, variant=variant)
    model = build_model(study, invent(blank, truth, rng), study.fits[0])
    draws = short_fit(model, rng).coefficients[
        ..., model.hierarchy.coefficients["count_dispersion"]
    ]
    return {"over-dispersion": place(dispersion["frequency log(dispersion)"], draws, rng)}


SCENARIOS: dict[str, tuple[str, Scenario]] = {
    "negative": ("Count and magnitude correlate at -0.5", partial(correlated, -0.5)),
    "positive": ("Count and magnitude correlate at 0.6", partial(correlated, 0.6)),
    "lognormal_rates": ("Lognormal rates of SD 1", lognormal_rates),
    "sparse": ("Sparse counts, with exposure that differs by group", sparse_counts),
    "under_dispersed": (
        "Under-dispersed counts that differ by group, equal totals",
        under_dispersed,
    ),
    "three_level": ("A between-person effect in a three-level design", three_level),
}
ALTERNATIVES: list[tuple[str, str, dict[str, Any]]] = [
    ("negative", "independent", {"dependence": False} | NEGATIVE_BINOMIAL),
    ("positive", "independent", {"dependence": False} | NEGATIVE_BINOMIAL),
    ("lognormal_rates", "negative_binomial", NEGATIVE_BINOMIAL),
    ("under_dispersed", "negative_binomial", NEGATIVE_BINOMIAL),
    ("three_level", "no_participant_effects", {"formula": "group"} | NEGATIVE_BINOMIAL),
]

CASES = {
    name: Case(title, "coverage", 1000, partial(_total, scenario))
    for name, (title, scenario) in SCENARIOS.items()
}
CASES |= {
    f"{name}_{change}": Case(
        f"{SCENARIOS[name][0]}: {change.replace('_', ' ')}",
        "comparison",
        200,
        partial(_total, SCENARIOS[name][1], **changes),
    )
    for name, change, changes in ALTERNATIVES
}
CASES |= {
    f"{variant}_{family}": Case(
        f"The paper's own case: {variant} model, {family} magnitudes",
        "comparison",
        100,
        partial(_over_dispersion, variant, family),
    )
    for variant, family in [("published", "gamma"), ("published", "lognormal"), ("joint", "gamma")]
}
