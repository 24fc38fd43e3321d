import numpy as np
import pandas as pd
import pytest

from stopsum.classical.prediction import Asked, Predictor, why_not
from stopsum.classical.prediction_section import read_rows
from stopsum.classical.totals import Count, Magnitude, total_distribution
from stopsum.core.truth import true_population, true_values
from stopsum.datasets.simulated import assigned, crossed
from stopsum.errors import StopsumError
from stopsum.study import parse_study
from stopsum.sums.simulate import Simulator, blank_model

ASKED = Asked([0.6, 0.95], 0.95)
STUDY = """
model: sums
data: {{events: e.csv, {units} unit: [person, trial], magnitude: z, exposure: years}}
factors: {{group: [a, b]}}
frequency: {{formula: {formula}, family: {counts}, hurdle: {hurdle}}}
magnitude: {{formula: {formula}, family: {family}, {more}}}
prediction: {{rows: new.csv}}
"""
TRUTH = {
    "occurrence Intercept": 0.3,
    "frequency Intercept": 0.4,
    "frequency group[b]": 0.3,
    "frequency log(dispersion)": -0.5,
    "magnitude Intercept": 5.0,
    "magnitude log(dispersion)": -0.6,
    "magnitude log(dispersion): Intercept": -1.0,
    "magnitude log(dispersion): group[b]": 0.6,
    "magnitude log(unit_sd)": -1.2,
    "magnitude kappa": -0.5,
    "frequency sd(Intercept | person)": 0.5,
    "magnitude sd(Intercept | person)": 0.3,
    "groups cor(frequency Intercept, magnitude Intercept | person)": 0.6,
}


def known(people=4, path="study.yaml", draws=500, without=(), **changes):
    """A study, and a predictor whose every draw is the truth."""
    settings = {"units": "units: u.csv,", "formula": "group", "counts": "poisson"}
    settings |= {"hurdle": "false", "family": "gamma", "more": ""} | changes
    study = parse_study(STUDY.format(**settings), path)
    units = crossed(person=people, trial=2).assign(years=2.0)
    model = blank_model(study, units.assign(group=assigned(units["person"], ["a", "b"])))
    hierarchy = model.hierarchy
    names = hierarchy.coefficient_names + hierarchy.sd_names + hierarchy.correlation_names
    truth = {n: v for n, v in TRUTH.items() if tuple(n.split(" ", 1)) in names and n not in without}
    values = true_values(hierarchy, truth, np.random.default_rng(2))
    spreads = true_population(hierarchy, truth)[hierarchy.n_coefficients :]
    covariances = hierarchy.covariances(*np.split(spreads, [len(hierarchy.sd_names)]))
    roots = [np.tile(np.linalg.cholesky(c), (draws, 1, 1)) for c in covariances]
    return study, Predictor(model, np.tile(values, (draws, 1)), roots)


def rows(count=1, **more):
    return pd.DataFrame({"group": pd.Categorical(["b"] * count), "years": 2.0, **more})


@pytest.mark.parametrize(
    "changes",
    [
        {"counts": "negative_binomial", "family": "lognormal", "more": "dispersion: group"},
        {"counts": "poisson_lognormal", "family": "inverse_gaussian", "hurdle": "true"},
        {"counts": "com_poisson", "family": "exponential", "units": ""},
        {"formula": "group + (1 | person)"},
    ],
)
def test_predictions_agree_with_the_simulator(changes, rng):
    _, predictor = known(20_000, draws=1, **changes)
    simulated = Simulator(predictor.model)(predictor.values[0], rng)
    totals = simulated.total[simulated.units["group"] == "b"]
    found = known(**changes)[1].each(rows(), ASKED, rng).iloc[0]
    # A person's two totals are alike, so there are at least 10,000 independent ones.
    assert found["total_mean"] == pytest.approx(totals.mean(), abs=4 * totals.std() / 100)
    assert found["p_zero"] == pytest.approx((totals == 0).mean(), abs=0.015)
    assert (totals <= found["total_q0.6"]).mean() == pytest.approx(0.6, abs=0.02)
    assert (totals <= found["total_q0.95"]).mean() == pytest.approx(0.95, abs=0.01)
    assert found["tail_mean"] == pytest.approx(np.sort(totals)[-1000:].mean(), rel=0.08)


@pytest.mark.parametrize("count", [1, 30])
def test_a_row_and_a_portfolio_agree_with_the_series(count, rng):
    _, predictor = known(more="unit_effect: false", without=["magnitude kappa"])
    shape = np.exp(1.2)
    exact = total_distribution(
        Count.poisson(count * 2 * np.exp(0.7)), Magnitude.gamma(shape, np.exp(5) / shape), "series"
    )
    found = (predictor.summed if count > 1 else predictor.each)(rows(count), ASKED, rng).iloc[0]
    assert [found["total_mean"], found["expected"]] == pytest.approx([exact.mean] * 2, rel=1e-3)
    assert found["p_zero"] == pytest.approx(exact.zero, abs=1e-4)
    error = found["total_q0.95_mcse"]
    assert abs(found["total_q0.95"] - exact.quantile(0.95)) < 4 * error < 0.04 * exact.mean * 2
    assert found["tail_mean"] == pytest.approx(exact.tail_mean(0.95), rel=0.02)


def test_rows_of_one_new_person_share_that_persons_effects(rng):
    _, predictor = known(formula="group + (1 | person)", draws=100)
    apart, together, seen = (
        predictor.summed(rows(50, **ids), ASKED, rng).iloc[0]
        for ids in ({}, *({"person": pd.Categorical([name] * 50)} for name in ("new", "1")))
    )
    assert together["total_mean"] == pytest.approx(apart["total_mean"], rel=0.06)
    assert together["total_q0.95"] > 1.5 * apart["total_q0.95"]
    assert seen["total_mean"] == pytest.approx(seen["expected"])
    assert seen["expected"] != pytest.approx(apart["expected"], rel=0.01)


def test_posterior_uncertainty_does_not_average_out_of_a_portfolio(rng):
    _, certain = known(draws=200)
    values = certain.values.copy()
    values[:, certain.hierarchy.coefficients["magnitude"].start] += np.linspace(-0.5, 0.5, 200)
    found = Predictor(certain.model, values, []).summed(rows(500), ASKED, rng).iloc[0]
    assert found["total_q0.95"] / found["total_mean"] == pytest.approx(1.5, abs=0.05)
    assert found["expected_upper"] / found["expected_lower"] == pytest.approx(np.exp(0.95), 1e-3)


def test_autocorrelation_is_refused():
    assert "autocorrelated" in why_not(known(more="autocorrelation: {order: at}")[1].model)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("group,years\nb,1\nc,1\n", r"row 3, column 'group': 'c' is not among .* \[a, b\]"),
        ("group,years\nb,0\n", "row 2, column 'years': an exposure must be above 0"),
        ("group,year\nb,1\n", "no column 'years'"),
    ],
)
def test_bad_rows_are_refused_by_place(tmp_path, text, message):
    study, predictor = known(path=tmp_path / "study.yaml")
    (tmp_path / "new.csv").write_text(text)
    with pytest.raises(StopsumError, match=message):
        read_rows(study, predictor.model)
