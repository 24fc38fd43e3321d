"""Simulation-based calibration of each count and magnitude family."""

from functools import cache, partial

import numpy as np

from stopsum.calibration.case import Case, prior_ranks
from stopsum.calibration.sums_designs import study_of, two_groups
from stopsum.sums.build import build_model
from stopsum.sums.schema import SumsStudy
from stopsum.sums.simulate import Simulator, blank_model

# The default priors follow the data, which a prior to simulate from must not.
PRIORS = {
    "occurrence": {"Intercept": "normal(1, 0.4)", "group[b]": "normal(0, 0.4)"},
    "frequency": {
        "Intercept": "normal(1.2, 0.4)",
        "group[b]": "normal(0, 0.3)",
        "log(dispersion)": "normal(-0.6, 0.4)",
        "atanh(autocorrelation)": "normal(0, 0.3)",
        "sd(Intercept | participant)": "half_normal(0.4)",
    },
    "magnitude": {
        "Intercept": "normal(5, 1)",
        "group[b]": "normal(0, 0.3)",
        "log(dispersion)": "normal(-0.6, 0.3)",
        "log(unit_sd)": "normal(-1.3, 0.4)",
        "kappa": "normal(0, 0.5)",
        "atanh(autocorrelation)": "normal(0, 0.3)",
        "sd(Intercept | participant)": "half_normal(0.4)",
    },
}
BY_PERSON = "group + (1 | participant)"
# The title, the units a person, and the study's sections.
DESIGNS: dict[str, tuple[str, int, dict]] = {
    "poisson": (
        "Poisson counts, exponential magnitudes",
        1,
        {"frequency": {"family": "poisson"}, "magnitude": {"family": "exponential"}},
    ),
    "negative_binomial": (
        "Zero-truncated negative binomial counts, gamma magnitudes",
        1,
        {"frequency": {"family": "negative_binomial"}, "data": {"units": None}},
    ),
    "poisson_lognormal": (
        "Poisson-lognormal counts, lognormal magnitudes",
        1,
        {"frequency": {"family": "poisson_lognormal"}, "magnitude": {"family": "lognormal"}},
    ),
    "com_poisson": (
        "Conway-Maxwell-Poisson counts with a hurdle, inverse Gaussian magnitudes",
        1,
        {
            "frequency": {"family": "com_poisson", "hurdle": "true"},
            "magnitude": {"family": "inverse_gaussian"},
        },
    ),
    "three_level": (
        "Three levels, with correlated participant effects",
        3,
        {"formula": BY_PERSON, "frequency": {"family": "negative_binomial"}},
    ),
}


@cache
def _design(name: str) -> tuple[SumsStudy, Simulator]:
    _, rounds, sections = DESIGNS[name]
    study = study_of(**sections, priors=PRIORS)
    return study, Simulator(blank_model(study, two_groups(24 // rounds, rounds)))


def _replicate(name: str, rng: np.random.Generator) -> dict[str, float]:
    study, simulate = _design(name)
    return prior_ranks(
        simulate.model, lambda values: build_model(study, simulate(values, rng), study.fits[0]), rng
    )


CASES = {
    name: Case(title, "ranks", 250, partial(_replicate, name))
    for name, (title, _, _) in DESIGNS.items()
}
