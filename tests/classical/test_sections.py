"""The steps behind the rules, in this process, on one small study that is fitted once."""

import numpy as np
import pandas as pd
import pytest

from stopsum import steps
from stopsum.classical import prediction, prediction_section, simulation_section
from stopsum.classical.planning import section as power_section
from stopsum.classical.planning import steps as power_steps
from stopsum.classical.simulation_method import simulation_method
from stopsum.plan import Plan
from stopsum.study import load_study
from stopsum.sums.data import Observed
from support import stopsum, write_study

STUDY = """
model: sums
data: {events: events.csv, unit: person, magnitude: z}
factors: {group: [a, <b>]}
frequency: {formula: group, family: negative_binomial}
magnitude: group
sampler: {chains: 2}
"""
ASKS = """
prediction: {rows: new.csv, quantiles: [0.5, 0.9]}
power: {people: [20, 80], runs: 100, check: 3}
"""


def events(rng):
    person = np.arange(60).repeat(1 + rng.poisson(12 * rng.gamma(8, 1 / 8, 60)))
    z = np.exp(5 + 0.3 * (np.arange(60) % 2) + rng.normal(0, 0.2, 60))[person]
    z *= rng.gamma(4, 1 / 4, len(z))
    return {"person": person, "group": np.where(person % 2, "<b>", "a"), "z": z}


def test_a_pilot_gets_all_three_sections(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(prediction, "DRAWS", 200)
    new = "person,group\n007,a\n=1+1,<b>\n"
    path = str(write_study(tmp_path, STUDY + ASKS, events=events(rng), new=new))
    steps.prepare(path)
    for fit in ("joint_gamma", "direct"):
        steps.fit(path, fit, "1")
    steps.summarise(path)
    simulation_section.write(path)
    prediction_section.write(path)
    power_steps.plan(path)
    for people in ("20", "80"):
        power_steps.simulate_design(path, people, "0")
    power_steps.conclude(path, "1")
    power_section.write(path)

    def table(name):
        return pd.read_csv(f"results/study/{name}.csv", dtype={"person": str})

    bayesian = table("effects").query("fit == 'joint_gamma' and term != 'Intercept'")
    for column in ("mean", "sd"):
        assert list(table("simulation")[column]) == pytest.approx(list(bayesian[column]), abs=0.02)
    totals = table("simulation_totals").set_index("statistic").loc["mean"]
    assert totals["simulated"] == pytest.approx(totals["observed"], rel=0.05)
    rows = table("predicted_rows")
    assert list(rows["person"]) == ["007", "'=1+1"]
    assert list(rows["total_mean"]) == list(table("predicted_conditions")["total_mean"])
    assert table("predicted_portfolio")["total_mean"][0] == pytest.approx(
        rows["total_mean"].sum(), rel=1e-4
    )
    power = table("power").query("part == 'total'")
    assert list(power["effect"]) == pytest.approx([bayesian["mean"].iloc[-1]] * 2, abs=0.01)
    assert power["power"].is_monotonic_increasing
    for name in ("simulation", "totals", "power"):
        page = (tmp_path / f"results/study/classical/{name}.html").read_text()
        assert "&lt;b&gt;" in page
        assert "<b>" not in page
    assert page.count("<td>yes</td>") == 3


def test_asking_for_power_or_predictions_refits_nothing(tmp_path):
    def fingerprints(text):
        plan = Plan([write_study(tmp_path, text)])
        return [plan.fingerprint("study", step) for step in ("prepare", "fit")]

    assert fingerprints(STUDY) == fingerprints(STUDY + ASKS + "simulation: false")


def test_the_simulation_method_keeps_the_mean_with_empty_units(tmp_path, rng):
    text = STUDY.replace("unit: person", "units: u.csv, unit: person")
    study = load_study(write_study(tmp_path, text.replace("magnitude: group", "")))
    group = np.arange(400) % 2
    n = rng.poisson(0.5 + 0.5 * group)
    z = rng.gamma(4, 50, n.sum())
    units = pd.DataFrame(
        {"person": range(400), "group": pd.Categorical.from_codes(group, ["a", "b"])}
    )
    observed = Observed(units.assign(n=n, total=np.bincount(np.arange(400).repeat(n), z, 400)), z)
    found = simulation_method(study, observed, "gamma", 500).effects.set_index("part")["mean"]
    assert found["total"] == pytest.approx(np.log(n[1::2].sum() / n[::2].sum()), abs=0.025)


def test_a_study_with_no_data_runs_to_a_report(tmp_path):
    text = """
    model: sums
    frequency: {formula: dose, family: poisson}
    magnitude: {family: exponential, unit_effect: false}
    power:
      people: 40
      runs: 50
      check: 0
      parameters: {frequency Intercept: log(9), frequency dose: 0.5, magnitude Intercept: 0}
    """
    done = stopsum("run", write_study(tmp_path, text), "--cores", "1", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "40 people &times; 1" in (tmp_path / "reports/study.html").read_text()
    assert list(pd.read_csv(tmp_path / "results/study/power.csv")["power"]) == [1, 1]
