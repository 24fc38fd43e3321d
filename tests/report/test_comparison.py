"""Leave-one-out scores against exact refits and brute force, and what they choose."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from reporting import design, events, reported, sums_study
from stopsum.core.comparison import compare_fits
from stopsum.core.likelihood import Sample, by_point
from stopsum.core.people import People
from stopsum.core.refit import sample_without
from stopsum.core.sampling import Nuts
from stopsum.core.schema import Sampler
from stopsum.core.scores import score
from stopsum.sums.data import Observed
from sums.test_densities import plain_log_likelihood

BOTH = {"family": ["gamma", "lognormal"]}


@pytest.mark.parametrize("family", ["gamma", "lognormal"])
def test_loo_picks_the_family_that_made_the_data(family, tmp_path, rng):
    data = events(design(60), rng, mean_count=25, noise=family)
    run = reported(tmp_path, sums_study("1", magnitude=BOTH), fits=2, events=data)
    loo = run.loo()
    assert loo.index[0] == f"joint_{family}"
    assert loo["difference"].iloc[1] < -2 * loo["difference_se"].iloc[1]
    assert ("Put the better one first" in run.alarms) == (family == "lognormal")


def test_the_unit_of_measure_shifts_every_family_alike(tmp_path, rng):
    data, text = events(design(30), rng), sums_study("1", magnitude=BOTH)
    ms = reported(tmp_path / "ms", text, fits=2, events=data).loo()
    s = reported(tmp_path / "s", text, fits=2, events=data.assign(z=data["z"] / 1000)).loo()
    assert list(s.index) == list(ms.index)
    assert list(s["elpd"] - ms["elpd"]) == pytest.approx([len(data) * np.log(1000)] * 2, abs=0.5)


def test_loo_agrees_with_exact_refits(tmp_path, rng):
    """Each unit is scored in SciPy, on a fit of the others."""
    text = sums_study(magnitude={"family": "lognormal"}, frequency={"family": "poisson"})
    data = events(design(10), rng, mean_count=5, noise="lognormal", count_sd=0.01)
    run = reported(tmp_path, text, thorough=False, events=data)
    scoring = run.findings().scoring
    loo = score(scoring, run.posteriors["joint_lognormal"], False, 1).loo["unit"]

    observed, exact = scoring.model.observed, []
    names = [" ".join(name) for name in scoring.model.hierarchy.coefficient_names]
    for at in range(len(observed.n)):
        others = scoring.on_fewer(1 - np.eye(len(observed.n), dtype=int)[at])
        draws = Nuts(others).sample(Sampler(chains=1, draws=1000), 1).values(1000)
        unit = observed.units.iloc[[at]].reset_index(drop=True).assign(participant=at)
        alone = Observed(unit, observed.magnitudes[observed.unit_of == at])
        each = [
            plain_log_likelihood(run.study, alone, dict(zip(names, d, strict=True))) for d in draws
        ]
        exact.append(logsumexp(each) - np.log(len(each)))
    assert np.abs(loo.elpd - exact).mean() < 0.1
    assert loo.elpd.sum() == pytest.approx(sum(exact), abs=1)
    assert loo.fitted.sum() - sum(exact) > 3  # so leaving nothing out would not have passed


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    """Twelve people in four rounds, whose groups' magnitudes differ 200 against 600."""
    units = design(12, 4)
    size = np.where(units["group"] == "b", 600, 200)
    data = events(units, np.random.default_rng(1), size=size, person_sd=0.2)
    return reported(
        tmp_path_factory.mktemp("twelve"), sums_study("group + (1 | person)"), events=data
    )


def test_leaving_out_people_favours_the_group_effect(twelve):
    by_person, by_unit = twelve.loo("participant"), twelve.loo("unit")
    assert list(by_person.index) == ["joint_gamma", "joint_gamma_null"]
    assert by_person["difference"].iloc[1] < -max(4, 2 * by_person["difference_se"].iloc[1])
    # A person's other rounds give the group away, so units ask much less of the predictor.
    assert abs(by_unit["difference"].min()) < abs(by_person["difference"].min()) / 2
    assert (by_person["high_k"] == by_person["mended"]).all()


def test_a_persons_effects_are_integrated_as_on_a_grid(twelve):
    scoring = twelve.findings().scoring
    hierarchy = scoring.model.hierarchy
    drawn = Sample.of(twelve.posteriors["joint_gamma"], hierarchy, 48)
    people, few = People(scoring, drawn.values.mean(axis=0)), drawn.every(200)
    all_but_first_round = (scoring.points["round"] != "0").to_numpy(int)
    line = np.linspace(-5, 5, 41)
    grid = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    log_weights = stats.norm.logpdf(grid).sum(axis=1) + 2 * np.log(line[1] - line[0])
    exact = []
    for values, covariance in zip(few.values, few.covariances[0], strict=True):
        moved = np.tile(values, (len(grid), 1))
        moved[:, hierarchy.blocks[0].columns] = (grid @ np.linalg.cholesky(covariance).T).repeat(
            12, 1
        )
        each = by_point(scoring, moved)
        summed = [(each * w).reshape(-1, 12, 4).sum(axis=-1) for w in (1, all_but_first_round)]
        exact.append(logsumexp(summed + log_weights[:, None], axis=1))
    ours = [people.log_likelihood(few, w) for w in (None, all_but_first_round)]
    errors = np.abs(np.swapaxes(exact, 0, 1) - ours)
    assert errors.mean() < 0.02
    assert errors.max() < 0.15


def test_nested_units_and_people_agree_with_refits(twelve):
    scoring, posterior = twelve.findings().scoring, twelve.posteriors["joint_gamma"]
    scores = score(replace(scoring, on_fewer=None), posterior, True, 1)
    people = People(scoring, posterior.values(4000).mean(axis=0))
    for what, left_out, scorer in (
        ("unit", np.arange(48), lambda drawn: by_point(scoring, drawn.values)),
        ("participant", people.of_point, people.log_likelihood),
    ):
        loo = scores.loo[what]
        checked = np.setdiff1d(np.arange(0, len(loo.elpd), len(loo.elpd) // 4), loo.unsure)
        refits = [scorer(sample_without(scoring, 1 * (left_out != at), 2))[:, at] for at in checked]
        exact = logsumexp(refits, axis=1) - np.log(len(refits[0]))
        assert np.abs(loo.elpd[checked] - exact).mean() < 0.15
        assert np.mean(loo.fitted[checked] - exact) > 0.2


def test_a_unit_of_high_k_is_refitted_and_named(tmp_path, rng):
    units = design(30).assign(x=rng.normal(5, 2, 30))
    data = events(units, rng, size=np.where(units["person"] == 7, 6000, 200))
    run = reported(tmp_path, sums_study("scale(x)"), events=data)
    assert (
        run.table("influential_units").set_index("Unit")["Pareto k"].idxmax() == "person 7, round 0"
    )

    scoring, posterior = run.findings().scoring, run.posteriors["joint_gamma"]
    mended = score(scoring, posterior, False, 1).loo["unit"]
    raw = score(replace(scoring, on_fewer=None), posterior, False, 1).loo["unit"]
    assert 7 in mended.mended
    assert 7 in raw.unsure
    assert mended.elpd[7] < raw.elpd[7] - 2  # importance sampling flatters an outlier

    found = {
        "joint_gamma": replace(run.findings(), scoring=replace(scoring, on_fewer=None, null=None))
    }
    assert "could not be refitted" in compare_fits(found, run.posteriors, 1).sentences[-1]


def test_dic_counts_the_parameters_of_each_part_at_any_number_of_cores(tmp_path, rng):
    units = design(150)
    data = events(units, rng, mean_count=np.where(units["group"] == "b", 20, 10))
    run = reported(tmp_path, sums_study(dependence=False), fits=2, events=data)
    table = run.table("deviance")
    assert list(table["Part"]) == ["counts"] * 2 + ["magnitudes"] * 2 + ["totals"] * 2
    assert list(table["pD"]) == pytest.approx([3, 2, 4, 3, 3, 2], abs=0.7)
    gain = table["DIC"].to_numpy()[1::2] - table["DIC"].to_numpy()[::2]
    assert gain[0] > 30
    assert gain[1] < 6

    found = {name: run.findings(name) for name in run.posteriors}
    on_two = compare_fits(found, run.posteriors, run.study.seed, cores=2)
    assert on_two.loo[0]["rows"] == run.summary["comparison"]["loo"][0]["rows"]
