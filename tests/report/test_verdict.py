"""Each planted fault is named in the verdict, and a sound fit raises no alarm."""

import numpy as np
import pytest

import detection
from reporting import design, events, reported, sums_study

NESTED = "group + (1 | person)"


def trials(rng, d, people=16, words=200):
    frame = detection.design(people, words)
    own = rng.normal(0, 0.3, (2, people))[:, frame["person"]]
    d = d if np.ndim(d) == 0 else d[frame["person"]]
    return detection.answered(frame, rng, d + own[0], (np.mean(d) / 2 + own[1])[:, None])


@pytest.mark.parametrize(
    ("people", "rounds", "formula", "noise"),
    [(16, 1, "group", "gamma"), (80, 1, "group", "lognormal"), (24, 4, NESTED, "gamma")],
)
def test_a_sound_sums_fit_raises_no_alarm(people, rounds, formula, noise, tmp_path, rng):
    data = events(design(people, rounds), rng, noise=noise, person_sd=0.3 * (rounds > 1))
    run = reported(tmp_path, sums_study(formula, magnitude={"family": noise}), fits=2, events=data)
    assert run.alarms == ""
    assert run.verdict.tone == "good"


def test_a_wrong_count_family(tmp_path, rng):
    text = sums_study(frequency={"family": "poisson"})
    run = reported(tmp_path, text, thorough=False, events=events(design(60), rng, count_sd=0.5))
    assert "counts are over-dispersed" in run.alarms
    assert "frequency.family" in run.alarms


def test_a_wrong_count_family_behind_wide_differences_between_people(tmp_path, rng):
    data = events(design(20, 6), rng, mean_count=20, count_sd=0.35, person_sd=0.9)
    text = sums_study(NESTED, frequency={"family": "poisson"})
    assert "over-dispersed" in reported(tmp_path, text, thorough=False, events=data).alarms


def test_a_heavy_tail(tmp_path, rng):
    data = events(design(80), rng, noise="pareto")
    alarms = reported(tmp_path, sums_study(), thorough=False, events=data).alarms
    assert "heavier tail" in alarms
    assert "Add lognormal" in alarms


def test_a_link_between_count_and_magnitude_that_the_model_denies(tmp_path, rng):
    rate = rng.lognormal(3, 0.5, 80)
    data = events(design(80), rng, mean_count=rate, size=4000 / rate, count_sd=0.01)
    run = reported(tmp_path, sums_study(dependence=False), thorough=False, events=data)
    assert "Set dependence: true" in run.alarms


@pytest.mark.parametrize(("rounds", "formula"), [(1, "group"), (4, NESTED)])
def test_one_wild_participant(rounds, formula, tmp_path, rng):
    units = design(30, rounds)
    size = np.where(units["person"] == 11, 2000, 200)
    data = events(units, rng, size=size, person_sd=0.2 * (rounds > 1))
    alarms = reported(tmp_path, sums_study(formula), thorough=False, events=data).alarms
    assert "stands apart: person 11" in alarms


def test_one_huge_claim_decides_an_effect(tmp_path, rng):
    data = events(design(200), rng, mean_count=2).reset_index(drop=True)
    data.loc[0, "z"] = 40_000
    text = sums_study(magnitude={"unit_effect": False}, frequency={"family": "poisson"})
    alarms = reported(tmp_path, text, events=data).alarms
    assert f"decides an effect: without person {data['person'][0]}," in alarms


def test_one_wild_observer(tmp_path, rng):
    data = trials(rng, np.where(np.arange(24) == 5, -2.0, 2.0), people=24)
    alarms = reported(tmp_path, detection.study(), thorough=False, trials=data).alarms
    assert "stands apart: person 5" in alarms


def test_the_tutorials_prior_fights_a_high_sensitivity_and_the_default_does_not(tmp_path, rng):
    data = trials(rng, 3.5, people=10)
    tutorial = reported(tmp_path / "a", detection.study(more="priors: tutorial"), trials=data)
    assert "prior conflicts with the data" in tutorial.alarms
    assert "prior on sensitivity Intercept" in tutorial.alarms
    assert reported(tmp_path / "b", detection.study(), trials=data).alarms == ""


@pytest.mark.parametrize(
    ("prior", "named"), [("normal(0, 0.1)", "conflicts with"), ("normal(0.7, 0.005)", "outweighs")]
)
def test_a_prior_that_sways_an_effect(prior, named, tmp_path, rng):
    units = design(40)
    data = events(units, rng, mean_count=np.where(units["group"] == "b", 24, 12))
    run = reported(tmp_path, sums_study(priors={"frequency": {"group[b]": prior}}), events=data)
    assert f"The prior {named} the data" in run.alarms
    assert "prior on frequency group[b]" in run.alarms


def test_too_few_draws_open_the_report_and_leave_nothing_to_paste(tmp_path, rng):
    text = sums_study(sampler={"warmup": 20, "draws": 20})
    run = reported(tmp_path, text, fits=2, events=events(design(30), rng))
    files = run.write()
    page = files.report.read_text("utf-8")
    opening = page[page.index("</h1>") : page.index("<nav")]
    assert "The fit failed" in opening
    assert "ESS falls to" in opening
    assert "sampler.draws" in opening
    for pasteable in ("times as large", 'class="paste"', "<a download"):
        assert pasteable not in page
    assert not list(files.folder.glob("tables/*"))


def test_a_rerun_is_reported(tmp_path, rng):
    text = sums_study("1", sampler={"chains": 1, "max_treedepth": 1})
    run = reported(tmp_path, text, thorough=False, events=events(design(30), rng))
    assert "was run again with more effort" in run.write().report.read_text("utf-8")
