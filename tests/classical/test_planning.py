import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

from stopsum.classical.planning.scenario import Pilot, Scenario
from stopsum.classical.planning.section import people_needed
from stopsum.classical.planning.stand_in import StandIn
from stopsum.classical.planning.steps import check_planned, power_rows, smallest
from stopsum.datasets.simulated import assigned, crossed
from stopsum.errors import StopsumError
from stopsum.study import parse_study
from stopsum.sums.build import stated_counts
from stopsum.sums.simulate import blank_model

PARAMETERS = {
    "frequency Intercept": "log(10)",
    "frequency shape": 8,
    "magnitude Intercept": "log(250)",
    "magnitude shape": 4,
    "magnitude unit_sd": 0.2,
}
PEOPLE = {
    "frequency sd(Intercept | participant)": 0.5,
    "magnitude sd(Intercept | participant)": 0.4,
}
COR = "groups cor(frequency Intercept, magnitude Intercept | participant)"
GROUPED = "frame + (1 | participant)"


def planned(parameters=None, formula="frame", frequency=None, magnitude=None, **power):
    stated = {name: v for name, v in (PARAMETERS | (parameters or {})).items() if v is not None}
    content = {
        "model": "sums",
        "factors": {"frame": ["gain", "loss"]},
        "frequency": {"formula": formula} | (frequency or {}),
        "magnitude": {"formula": formula} | (magnitude or {}),
        "power": {"people": 24, "runs": 400, "parameters": stated} | power,
    }
    return parse_study(yaml.safe_dump(content))


def first_design(study):
    return Scenario(study, None, *study.power.designs[0])


def power_of(study):
    return pd.DataFrame(power_rows(first_design(study))).set_index("part")


@pytest.mark.parametrize(
    "study",
    [
        planned({"magnitude kappa": -0.9}),
        planned(PEOPLE | {COR: 0.8}, GROUPED, trials=4),
        planned(PEOPLE | {COR: -0.8}, GROUPED, trials=4, within="frame"),
    ],
)
def test_a_true_null_is_rejected_at_the_nominal_rate(study):
    rejected = 400 * power_of(study)["power"]
    assert rejected.between(*stats.binom.interval(0.999, 400, 0.05)).all()


def test_two_groups_of_lognormal_magnitudes_get_welchs_test():
    study = planned(
        {"magnitude shape": None, "magnitude sigma": 1e-4}, magnitude={"family": "lognormal"}
    )
    scenario = first_design(study)
    (observed,) = scenario.studies(1)
    estimate, error, _ = StandIn(scenario)([observed])["magnitude", "frame[loss]"][:, 0]
    logs = np.log(observed.total / observed.n)
    theirs = stats.ttest_ind(logs[1::2], logs[::2], equal_var=False)
    assert estimate / error == pytest.approx(theirs.statistic, rel=1e-4)


def test_a_hurdles_effect_is_recovered_and_runs_repeat():
    effects = {"occurrence Intercept": 0.5, "occurrence frame[loss]": 0.8}
    study = planned(effects, frequency={"hurdle": "true"}, people=200, runs=100)
    found = power_of(study)
    assert found.loc["total", "effect"] == pytest.approx(0.233, abs=0.001)
    assert ((found["estimate"] - found["effect"]).abs() < 4 * found["estimate_se"]).all()
    assert found.equals(power_of(study))


def test_studies_with_an_empty_group_are_counted_apart():
    found = power_of(planned({"frequency Intercept": "log(0.1)"}, runs=100))
    assert found["failed"].between(20, 99).all()
    assert smallest(found.assign(power=1.0), 0.8) is None


def test_the_smallest_design_has_the_fewest_units():
    rows = pd.DataFrame(
        {"people": [16, 64, 16], "trials": [2, 2, 4], "power": [0.29, 0.8074, 0.82]}
    ).assign(runs=1000, failed=0)
    assert list(smallest(rows, 0.8)[["people", "trials"]]) == [16, 4]
    assert people_needed(rows[:2], 0.8) == 63


def test_a_pilots_cells_keep_their_shares_and_its_line_its_place(rng):
    study = parse_study("""
        model: sums
        data: {events: e.csv, unit: [person, trial], magnitude: z}
        factors: {group: [a, b], side: [left, right]}
        frequency: {formula: group + side + scale(age) + (1 | person), family: poisson}
        magnitude: {formula: 1 + (1 | person), family: exponential, unit_effect: false}
        power: {people: 6, trials: 6, parameters: {"frequency group[b]": 0.2}}
    """)
    units = crossed(person=20, trial=4)
    units["group"] = assigned(units["person"], ["a", "b"])
    units["side"] = assigned(units["trial"], ["left", "right"])
    units["age"] = rng.normal(40, 10, 20)[units["person"].cat.codes]
    model = blank_model(study, units)
    estimates = {" ".join(name): 0.5 for name in model.hierarchy.sd_names}
    estimates |= {" ".join(name): 0.7 for name in model.hierarchy.coefficient_names}
    scenario = Scenario(study, Pilot(model, stated_counts(study), estimates), 6, 6)
    assert set(scenario.model.observed.units.value_counts(["group", "side"])) == {9}
    slope = scenario.truth["frequency scale(age)"] / scenario.model.observed.units["age"].std()
    assert slope == pytest.approx(0.7 / units["age"].std())
    assert scenario.truth["frequency group[b]"] == pytest.approx(0.2)
    assert scenario.terms == ["group[b]", "side[right]", "age"]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (planned(terms="frame[los]"), "no term 'frame[los]'. Did you mean 'frame[loss]'?"),
        (planned({"frequency fram[loss]": 1}), "Did you mean 'frequency frame[loss]'?"),
        (planned(within="frames"), "Did you mean 'frame'?"),
        (planned({"magnitude unit_sd": None}), "power.parameters for 'magnitude unit_sd'"),
        (planned({"magnitude shape": -1}), "'magnitude shape' cannot be -1"),
        (planned({"frequency Intercept": 20}), "write log(20)"),
        (planned({"magnitude Intercept": 250}), "write log(250)"),
        (planned(trials=4), "+ (1 | participant)"),
        (planned(PEOPLE, GROUPED), "power.trials must be 2 or more"),
        (planned(PEOPLE | {COR: 1.5}, GROUPED, trials=2), "correlations are impossible"),
        (planned(formula="frame + (1 | item)"), "only grouping that it takes is 'participant'"),
        (planned(people=10**6), "100,000 units at most"),
    ],
)
def test_a_bad_request_is_refused_before_any_simulation(study, message, monkeypatch):
    monkeypatch.delattr(Scenario, "studies")
    with pytest.raises(StopsumError) as caught:
        check_planned(study)
    assert message in str(caught.value)
