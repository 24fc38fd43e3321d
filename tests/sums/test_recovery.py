"""Each extension recovers the values that its data were simulated from, through its files."""

import numpy as np
import pandas as pd
import pytest
import yaml

from stopsum.calibration.case import short_fit
from stopsum.calibration.sums_designs import study_of
from stopsum.core.diagnostics import summarise_draws
from stopsum.datasets.simulated import assigned, crossed
from stopsum.sums.build import build_model
from stopsum.sums.data import Observed
from stopsum.sums.simulate import as_tables, blank_model, invent
from support import assert_recovers, prepared_from

BASE = {
    "frequency Intercept": 1.5,
    "frequency group[b]": 0.4,
    "frequency log(dispersion)": -0.8,
    "magnitude Intercept": 5.5,
    "magnitude group[b]": -0.3,
    "magnitude log(dispersion)": -0.7,
    "magnitude log(unit_sd)": -1.4,
    "magnitude kappa": -0.4,
}
LAG = {"autocorrelation": {"order": "position"}}


def both(formula, **values):
    """Group SDs for both parts."""
    sds = {
        f"{part} sd({term})": sd
        for part in ("frequency", "magnitude")
        for term, sd in values.items()
    }
    return {"formula": formula}, sds


# The study's sections, and the true values beyond BASE.
EXTENSIONS = {
    "poisson, exponential": (
        {"frequency": {"family": "poisson"}, "magnitude": {"family": "exponential"}},
        {},
    ),
    "poisson-lognormal, lognormal": (
        {"frequency": {"family": "poisson_lognormal"}, "magnitude": {"family": "lognormal"}},
        {},
    ),
    "under-dispersed, inverse Gaussian": (
        {"frequency": {"family": "com_poisson"}, "magnitude": {"family": "inverse_gaussian"}},
        {"frequency log(dispersion)": 0.5},
    ),
    "truncated": ({"data": {"units": None}}, {"frequency Intercept": 0.5}),
    "hurdle, exposure": (
        {"frequency": {"hurdle": "x"}, "data": {"exposure": "years"}},
        {"occurrence Intercept": 0.5, "occurrence x": 1.0},
    ),
    "scale formulas": (
        {"magnitude": {"dispersion": "group", "unit_sd": "x"}},
        {
            "magnitude log(dispersion): Intercept": -0.7,
            "magnitude log(dispersion): group[b]": 0.5,
            "magnitude log(unit_sd): Intercept": -1.0,
            "magnitude log(unit_sd): x": 0.5,
        },
    ),
    "random slopes": (
        {"formula": "group + x + (1 + x | participant)"},
        {
            "frequency x": 0.2,
            "frequency sd(Intercept | participant)": 0.5,
            "frequency sd(x | participant)": 0.25,
            "magnitude sd(Intercept | participant)": 0.4,
            "magnitude sd(x | participant)": 0.2,
            "groups cor(frequency Intercept, magnitude Intercept | participant)": 0.6,
        },
    ),
    "crossed": both(
        "group + (1 | participant) + (1 | round)",
        **{"Intercept | participant": 0.4, "Intercept | round": 0.3},
    ),
    "nested": both(
        "group + (1 | school/participant)",
        **{"Intercept | school": 0.4, "Intercept | participant:school": 0.3},
    ),
    "intercepts by round": (
        {"magnitude": {"formula": "0 + round + group"}},
        {f"magnitude round[{at}]": 5 + 0.2 * at for at in range(1, 9)},
    ),
    "interaction, sum coding": (
        {"formula": "group * x", "coding": "sum"},
        {"frequency group[b]:x": 0.2, "magnitude x": 0.3, "magnitude group[b]:x": -0.15},
    ),
    "event-level predictor": (
        {"magnitude": {"formula": "group + w + (1 + w | participant)"}},
        {
            "magnitude w": 0.3,
            "magnitude sd(Intercept | participant)": 0.3,
            "magnitude sd(w | participant)": 0.2,
        },
    ),
    "autocorrelated counts": ({"frequency": LAG}, {"frequency atanh(autocorrelation)": 0.5}),
    "autocorrelated magnitudes": (
        {"magnitude": {"family": "lognormal", "autocorrelation": {"order": "order"}}},
        {"magnitude atanh(autocorrelation)": 0.5},
    ),
    "counts and totals": ({}, {"frequency Intercept": 0.7, "magnitude log(dispersion)": 0.0}),
}


def design(rng):
    units = crossed(participant=40, round=8)
    return units.assign(
        group=assigned(units["participant"], ["a", "b"]),
        school=pd.Categorical((units["participant"].cat.codes // 4).astype(str)),
        position=units["round"].cat.codes.astype(float),
        x=rng.normal(size=len(units)).round(2),
        years=rng.uniform(0.5, 2, len(units)).round(2),
    )


@pytest.mark.parametrize("name", EXTENSIONS)
def test_recovery(name, rng, tmp_path):
    sections, values = EXTENSIONS[name]
    frequency = {"family": "negative_binomial"} | sections.get("frequency", {})
    factors = {"group": ["a", "b"], "round": [str(at) for at in range(1, 9)]}
    study = study_of(**sections | {"frequency": frequency}, factors=factors, independent_units=True)
    events = pd.DataFrame({"w": rng.normal(size=320 * 6).round(2)}) if "event" in name else None
    blank = blank_model(study, design(rng), events)
    names = blank.hierarchy.population_labels
    truth = {name: value for name, value in BASE.items() if name in names} | values
    observed = invent(blank, truth, rng)

    tables, content = (
        as_tables(study, observed),
        study.model_dump(exclude_unset=True, exclude_none=True),
    )
    if name == "counts and totals":
        tables = {"units": observed.units}
        content["data"] = {"unit": study.data.unit, "count": "n", "total": "total"}
    content["data"] |= {table: f"{table}.csv" for table in tables}
    prepared = prepared_from(tmp_path, yaml.safe_dump(content), **tables)
    study = type(study).model_validate(content)
    model = build_model(study, Observed.of(study, prepared), study.fits[0])
    posterior = short_fit(model, rng)

    found = summarise_draws(model.hierarchy.population_names, posterior.population, 0.95)
    found.index = found["part"] + " " + found["term"]
    assert_recovers(found, truth)
    # The data, and not a wide prior, must have done it.
    assert (found.loc[list(values), "sd"] < 0.25).all(), found.to_string()
    assert np.mean(posterior.stats["diverging"]) < 0.02
