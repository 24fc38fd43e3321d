"""Effects from expected values, against coefficients where exact, and otherwise simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem

from stopsum.calibration.sums_designs import study_of, two_groups
from stopsum.core.truth import true_population
from stopsum.datasets.simulated import crossed
from stopsum.sums import effects
from stopsum.sums.build import build_model
from stopsum.sums.simulate import blank_model, invent

POISSON = {"family": "poisson"}


def effects_at(study, model, truth):
    coefficients = true_population(model.hierarchy, truth)[None, : model.hierarchy.n_coefficients]
    found = effects.effect_draws(study, model, coefficients)
    return {" ".join(name): draws.item() for name, draws in found.items()}


def test_the_papers_case_is_alpha_plus_beta():
    study = study_of("group + x", frequency={"family": "negative_binomial"}, dependence=False)
    model = blank_model(study, two_groups(10).assign(x=np.arange(20.0)))
    truth = {"frequency group[b]": 0.3, "magnitude group[b]": -0.1, "frequency x": 0.05}
    found = effects_at(study, model, truth | {"magnitude log(unit_sd)": np.log(0.5)})
    assert found["total group[b]"] == pytest.approx(0.2, abs=1e-4)
    assert found["total x"] == pytest.approx(0.05, abs=1e-4)
    assert found["magnitude x"] == pytest.approx(0, abs=1e-4)
    assert found["total Intercept"] == pytest.approx(0.05 * 9.5 + 0.5**2 / 2, abs=1e-4)


def test_truncation_shrinks_a_ratio_of_rates():
    study = study_of(frequency=POISSON, data={"units": None})
    truth = {"frequency Intercept": np.log(0.5), "frequency group[b]": np.log(1.5)}
    found = effects_at(study, blank_model(study, two_groups(4)), truth)
    assert np.exp(found["frequency group[b]"]) == pytest.approx(1.119, abs=5e-4)


def test_interactions_and_named_contrasts():
    named = {
        "corner": {"of": {"a": "y", "b": "q"}, "against": {"a": "x", "b": "p"}},
        "both": {"of": {"a": ["y", "z"]}, "against": {"a": "x"}},
    }
    study = study_of(
        frequency=POISSON | {"formula": "a * b"}, magnitude={"formula": "1"}, contrasts=named
    )
    model = blank_model(study, crossed(participant=1, round=1, a=["x", "y", "z"], b=["p", "q"]))
    truth = {"frequency a[y]": 0.2, "frequency b[q]": 0.1, "frequency a[y]:b[q]": 0.4}
    found = effects_at(study, model, truth)
    averaged = np.log((np.exp(0.2) + np.exp(0.7)) / (1 + np.exp(0.1)))
    expected = {
        "a[y]:b[q]": 0.4,
        "a[z]:b[q]": 0,
        "a[y]": averaged,
        "corner": 0.7,
        "both": averaged / 2,
    }
    assert {term: found[f"total {term}"] for term in expected} == pytest.approx(expected, abs=1e-4)


COMBINATIONS = {
    "sparse, with exposure": {
        "frequency": {"family": "negative_binomial"},
        "data": {"exposure": "years"},
    },
    "hurdle, lognormal, scale formulas": {
        "frequency": {"family": "poisson_lognormal", "hurdle": "true"},
        "magnitude": {"family": "lognormal", "dispersion": "group", "unit_sd": "group"},
    },
    "truncated, inverse Gaussian": {
        "frequency": {"family": "com_poisson"},
        "magnitude": {"family": "inverse_gaussian"},
        "data": {"units": None},
    },
    "event level": {"frequency": POISSON, "magnitude": {"formula": "group + w"}},
    "autocorrelated magnitudes": {
        "frequency": POISSON,
        "magnitude": {"dispersion": "group", "autocorrelation": {"order": "order"}},
    },
}
VALUES = {
    "occurrence group[b]": 0.8,
    "frequency Intercept": 0.2,
    "frequency group[b]": 0.7,
    "frequency log(dispersion)": -0.3,
    "magnitude group[b]": 0.2,
    "magnitude w": 0.5,
    "magnitude kappa": -0.6,
    "magnitude atanh(autocorrelation)": 0.6,
    "magnitude log(dispersion)": -0.5,
    "magnitude log(dispersion): Intercept": -0.9,
    "magnitude log(dispersion): group[b]": 0.7,
    "magnitude log(unit_sd)": -1.0,
    "magnitude log(unit_sd): Intercept": -1.5,
    "magnitude log(unit_sd): group[b]": 0.7,
}


@pytest.mark.parametrize("sections", COMBINATIONS.values(), ids=COMBINATIONS)
def test_expected_values_equal_the_means_of_a_large_simulation(sections, rng):
    study, units = study_of(**sections), two_groups(40_000)
    units["years"] = rng.choice([0.05, 0.5], len(units))
    by_event = "w" in study.magnitude.formula
    events = pd.DataFrame({"w": rng.normal(size=2 * len(units)).round(1)}) if by_event else None
    blank = blank_model(study, units, events)
    names = [" ".join(name) for name in blank.hierarchy.coefficient_names]
    truth = {name: value for name, value in VALUES.items() if name in names}
    observed = invent(blank, truth, rng)
    found = effects_at(study, build_model(study, observed, study.fits[0]), truth)

    everyone, nonempty = observed.units, observed.units.query("n > 0")
    measured = {"frequency": (everyone, "n"), "total": (everyone, "total")}
    measured |= {"total_nonempty": (nonempty, "total")} if study.data.units else {}
    measured |= {"count": (nonempty, "n")} if study.frequency.wants_hurdle else {}
    for part, (rows, column) in measured.items():
        by_group = rows.groupby("group")[column]
        logs, errors = np.log(by_group.mean()), by_group.agg(sem) / by_group.mean()
        assert abs(found[f"{part} group[b]"] - (logs["b"] - logs["a"])) < 4 * np.hypot(*errors)
        if not (by_event or study.data.exposure):
            assert abs(found[f"{part} Intercept"] - logs["a"]) < 4 * errors["a"]
    parts = ["occurrence", "count"] if study.frequency.wants_hurdle else ["frequency"]
    summed = sum(found[f"{part} group[b]"] for part in [*parts, "magnitude"])
    assert summed == pytest.approx(found["total group[b]"])


def test_thinning_many_rows_changes_no_effect(rng, monkeypatch):
    study = study_of("group * x", frequency=POISSON, data={"exposure": "years"})
    units = two_groups(5000).assign(x=rng.normal(size=10_000), years=rng.uniform(0.1, 1, 10_000))
    truth = {"frequency x": 0.8, "frequency group[b]:x": 0.3, "magnitude kappa": -0.5}
    model = blank_model(study, units)
    centre = true_population(model.hierarchy, truth)
    draws = rng.normal(centre, 0.03, (100, len(centre)))
    thinned = effects.effect_draws(study, model, draws)
    monkeypatch.setattr(effects, "MAX_ROWS", 10_000)
    for name, exact in effects.effect_draws(study, model, draws).items():
        np.testing.assert_allclose(thinned[name], exact, atol=2e-3)
