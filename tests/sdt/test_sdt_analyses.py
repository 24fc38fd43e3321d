"""Whole analyses of simulated trials: recovery, the measures, and what the summary says."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from detection import RATINGS, YES_NO, answered, design, study
from stopsum.calibration.case import judge
from stopsum.calibration.run import cases, replicate
from stopsum.sdt.figures import plots
from stopsum.sdt.measures import classical, measures_of
from stopsum.sdt.summary import findings
from support import analyse, assert_recovers

FACTORS = "factors: {depth: [shallow, deep], block: [lax, strict]}\n"
SHORT = "sampler: {chains: 1, warmup: 100, draws: 400, adapt_delta: 0.8}\n"
CUTS = np.array([-0.8, -0.1, 0.5, 1.0, 1.7])


def found_in(analysis, name="stan"):
    return findings(analysis.study, analysis.prepared, name, analysis.posteriors[name])


def table_of(found, name):
    return next(table.rows for table in found.tables if table.name == name)


def figures_of(analysis):
    stored = json.dumps(analysis.summary.record, default=lambda value: value.tolist())
    return {plot.name for plot in plots(json.loads(stored))}


def test_closed_forms():
    found = measures_of({"sensitivity": 1.5, "criterion": 0.5, "variance": np.log(1.25)})
    wanted = {"d_a": 1.3252, "AUC": 0.8256, "zROC slope": 0.8, "sd_ratio": 1.25, "c": -0.25}
    assert {name: found[name] for name in wanted} == pytest.approx(wanted, abs=5e-5)
    d, c = classical(*np.array([8e8, 1e9, 3e8, 1e9]))
    assert [d, c, c + d / 2] == pytest.approx([1.3660, -0.1586, 0.5244], abs=5e-5)


@given(st.floats(-4, 4), st.floats(-3, 3), st.floats(0.5, 2))
def test_beta_and_auc_are_what_they_are_defined_as(d, criterion, sigma):
    found = measures_of({"sensitivity": d, "criterion": criterion, "variance": np.log(sigma)})
    ratio = stats.norm.pdf(criterion, d, sigma) / stats.norm.pdf(criterion)
    cuts = np.linspace(20, -20, 4001)
    area = np.trapezoid(stats.norm.sf(cuts, d, sigma), stats.norm.sf(cuts))
    assert found["beta"] == pytest.approx(ratio)
    assert found["AUC"] == pytest.approx(area, abs=1e-4)


def test_yes_no_with_items_and_predictors_between_people_and_on_signals(tmp_path, rng):
    trials = design(30, 96)
    person, word = (
        rng.normal(size=(2, 30))[:, trials["person"]],
        rng.normal(size=96)[trials["word"]],
    )
    d = 2 + 0.6 * (trials["depth"] == "deep") - 0.012 * trials["age"] + 0.3 * person[0]
    criterion = 0.4 + 0.5 * (trials["block"] == "strict") + 0.3 * person[1] + 0.4 * word
    trials = answered(trials, rng, d, criterion.to_numpy()[:, None])
    text = study(
        sensitivity="depth + age + (1 | person)",
        criterion="block + (1 | person) + (1 | word)",
        more=FACTORS + SHORT + "contrasts: {gain: {of: {depth: deep}, against: {depth: shallow}}}",
    )
    analysis = analyse(tmp_path, text, trials=trials)
    truth = {
        "sensitivity Intercept": 2,
        "sensitivity depth[deep]": 0.6,
        "sensitivity age": -0.012,
        "criterion Intercept": 0.4,
        "criterion block[strict]": 0.5,
        "sensitivity sd(Intercept | person)": 0.3,
        "criterion sd(Intercept | person)": 0.3,
        "criterion sd(Intercept | word)": 0.4,
    }
    assert_recovers(analysis.parameters(), truth)
    effects, parameters = analysis.effects()["mean"], analysis.parameters()["mean"]
    gain = parameters["sensitivity depth[deep]"]
    assert effects["criterion depth[deep]"] == pytest.approx(-gain / 2)  # c moves when d' does
    assert effects["sensitivity gain"] == pytest.approx(gain)
    assert parameters["sensitivity d': gain"] == pytest.approx(gain)
    assert 0 < parameters["sensitivity AUC: gain"] < 0.2

    found = found_in(analysis)
    assert not found.warnings
    assert any(s.startswith("From depth shallow to deep, d' changes by") for s in found.sentences)
    people = table_of(found, "participants")
    assert len(people) == 30 * 4
    assert people["d'"].corr(people["Classical d'"]) > 0.6
    assert people["d'"].std() < people["Classical d'"].std()

    scoring, model = found.scoring, found.scoring.model
    predictor = model.hierarchy.predictor(analysis.posteriors["stan"].values(3))
    total = scoring.log_likelihood(predictor)["responses"] @ scoring.weights
    np.testing.assert_allclose(total, model.log_likelihood(predictor))
    assert (
        scoring.on_fewer(scoring.weights * (scoring.points["person"] != "0")).trials.sum()
        == 29 * 96
    )
    assert scoring.null().model.hierarchy.n_coefficients == 2
    assert scoring.null().null() is None


@pytest.fixture(scope="module")
def ratings():
    rng, trials = np.random.default_rng(1), design(24, 240)
    person = rng.normal(size=(24, 7))[trials["person"]]
    gaps = np.diff(CUTS) * np.exp(0.3 * person[:, :4])
    cuts = np.c_[np.zeros(len(trials)), gaps.cumsum(axis=1)]
    cuts += (0.5 + 0.3 * person[:, 4] - cuts[:, 2])[:, None]
    sigma = 1.4 * np.exp(0.1 * person[:, 6])
    return answered(trials, rng, 1.5 + 0.4 * person[:, 5], cuts, sigma)


def test_ratings_with_unequal_variance(ratings, tmp_path):
    analysis = analyse(tmp_path, study(RATINGS, more=SHORT), trials=ratings)
    truth = {
        "sensitivity Intercept": 1.5,
        "sensitivity d_a(all)": 1.5 * np.sqrt(2 / (1 + 1.4**2)),
        "variance zROC slope(all)": 1 / 1.4,
        "sensitivity sd(Intercept | person)": 0.4,
        "criterion sd(Intercept | person)": 0.3,
    }
    truth |= {f"thresholds threshold[{k}|{k + 1}](all)": CUTS[k - 1] for k in range(1, 6)}
    truth |= {f"thresholds sd(log(gap[{k}]): Intercept | person)": 0.3 for k in range(2, 6)}
    assert_recovers(analysis.parameters(), truth)

    found = found_in(analysis)
    assert not found.warnings
    (roc,) = found.details["rocs"]
    false_alarms, hits = roc["points"]["observed"]
    assert hits[2] == pytest.approx((ratings.query("item == 'old'")["said"] > 3).mean())
    on_curve = np.interp(stats.norm.ppf(false_alarms), roc["z"], roc["curve"][1])
    np.testing.assert_allclose(stats.norm.cdf(on_curve), hits, atol=0.02)
    assert figures_of(analysis) == {"evidence", "classical", "participants", "proportions", "roc"}


def test_equal_variance_and_a_reversed_scale_are_noticed(ratings, tmp_path):
    text = study(RATINGS, more=SHORT + "variance: equal\nthresholds: 1")
    analysis = analyse(tmp_path, text, trials=ratings.assign(said=7 - ratings["said"]))
    below_chance, misfit = found_in(analysis).warnings
    assert "coding is reversed" in below_chance
    assert "write variance: unequal" in misfit


def test_one_observer_whose_criterion_moves_gives_an_sd_ratio(tmp_path, rng):
    trials = design(1, 6000)
    criterion = np.where(trials["block"] == "strict", 1.4, -0.2)[:, None]
    text = study(YES_NO, 1, "{formula: block, origin: noise}", more=FACTORS + SHORT)
    analysis = analyse(
        tmp_path, text + "variance: unequal", trials=answered(trials, rng, 1.2, criterion, 1.5)
    )
    truth = {"criterion Intercept": -0.2, "criterion block[strict]": 1.6}
    assert_recovers(analysis.effects(), truth | {"variance Intercept": np.log(1.5)})
    assert analysis.effects().loc["variance Intercept", "sd"] < 0.1
    assert "roc" in figures_of(analysis)


def test_perfect_and_silent_observers(tmp_path):
    rows = [("perfect", 20, 0, 0, 20), ("silent", 0, 80, 0, 10)]
    rows += [(f"p{at}", 12 + at, 8 - at, 3 + at % 3, 17 - at % 3) for at in range(7)]
    text = study(None, more=SHORT).replace(
        "stimulus: {column: item, noise: new}",
        "outcomes: {hits: H, misses: M, false_alarms: F, correct_rejections: R}",
    )
    table = pd.DataFrame(rows, columns=["person", *"HMFR"])
    found = found_in(analyse(tmp_path, text, trials=table))
    people = table_of(found, "participants").set_index("Participant")
    assert people.loc["perfect", "Classical d'"] == pytest.approx(3.9615, abs=5e-5)
    assert 1.5 < people.loc["perfect", "d' lower"] < people.loc["perfect", "d' upper"] < 8
    assert np.isnan(people.loc["silent", "Classical d'"])
    assert people.loc["silent", "Note"] == 'never answered "signal"'
    (warning,) = found.warnings
    assert warning.startswith('Participant silent never answered "signal"')
    assert warning.endswith("{column: person, values: [silent]}")


@pytest.mark.parametrize("response", [YES_NO, "{column: said, scale: [1, 2, 3], signal: 3}"])
def test_pmwg_gives_stans_outputs(response, ratings, tmp_path):
    said = np.digitize(ratings["said"], [2.5, 4.5]) + 1
    trials = ratings.assign(said=said if "scale" in response else np.where(said > 1, "old", "new"))
    sampler = "sampler: {method: [pmwg, stan], chains: 2, draws: 700, warmup: 100, adapt_delta: .8}"
    text = study(response, more=f"variance: equal\n{sampler}")
    analysis = analyse(tmp_path, text, ["pmwg", "stan"], trials=trials)
    for table in (analysis.parameters, analysis.effects):
        pmwg, stan = table("pmwg"), table("stan")
        assert list(pmwg.index) == list(stan.index)
        error = stan["sd"] * np.sqrt(1 / pmwg["ess_bulk"] + 1 / stan["ess_bulk"])
        assert ((pmwg["mean"] - stan["mean"]).abs() < 4 * error).all()
        assert pmwg["ess_bulk"].min() > 50
    own = [analysis.posteriors[name].effects.mean(axis=(0, 1)) for name in ("pmwg", "stan")]
    np.testing.assert_allclose(*own, atol=0.05)
    assert {"pmwg_group_means", "pmwg_log_likelihoods"} < figures_of(analysis)


def test_a_slice_of_the_calibration():
    assert judge(cases(), {"sdt.yes_no": replicate("sdt.yes_no", range(20))})["passed"].all()
