from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from stopsum.classical.paper_power import replicates
from stopsum.classical.paper_power.cells import BATCHES, Batch
from stopsum.classical.tally import tally


def test_the_design_has_the_papers_cells():
    own = [batch for batch in BATCHES.values() if batch.distribution == "gamma"]
    scenarios = Counter(name.partition(", by")[0] for batch in own for name, _ in batch.cells)
    assert scenarios == {
        "magnitude only": 24,
        "frequency only": 24,
        "opposite": 48,
        "same": 24,
        "no effect": 4,
        "same, unequal": 8,
    }


def groups_of(studies):
    return np.arange(2).repeat(studies.histogram[0, :, 1:].sum(axis=1))


def test_a_replicate_agrees_with_statsmodels_on_its_events(rng):
    studies = replicates.simulate(Batch("gamma", 100, -0.8), 1, rng)
    n, x = studies.n, sm.add_constant(groups_of(studies))
    totals = np.add.reduceat(studies.magnitudes.astype(float), n.cumsum() - n)
    gamma = sm.families.Gamma(sm.families.links.Log())
    ours = replicates.fit(studies)
    for key, theirs in {
        ("total", "lognormal"): sm.OLS(np.log(totals), x).fit(),
        ("total", "gamma"): sm.GLM(totals, x, gamma).fit(),
        ("magnitude", "gamma"): sm.GLM(totals / n, x, gamma, var_weights=n).fit(),
    }.items():
        assert ours[key].coefficients[0] == pytest.approx(theirs.params, abs=1e-5)
        assert ours[key].errors[0] == pytest.approx(theirs.bse, rel=1e-4)


def test_scaling_a_group_shifts_every_estimate_and_no_error(rng):
    studies = replicates.simulate(Batch("lognormal", 25, 0.5), 1, rng)
    shift = np.log(1.4) * groups_of(studies).repeat(studies.n)
    scaled = replace(
        studies, magnitudes=studies.magnitudes * np.exp(shift), logs=studies.logs + shift
    )
    before, after = replicates.fit(studies), replicates.fit(scaled)
    for key in before:
        moved = after[key].coefficients[0, 1] - before[key].coefficients[0, 1]
        assert moved == pytest.approx(np.log(1.4) * (key[0] != "frequency"), abs=1e-5)
        assert after[key].errors == pytest.approx(before[key].errors, rel=1e-4)


def test_cells_recover_their_effects_and_repeat_exactly():
    batch = Batch("gamma", 50, 0.5)
    rows = list(replicates.cell_rows(batch, 500))
    assert rows == list(replicates.cell_rows(batch, 500))
    for row in rows:
        assert row["failed"] == 0
        if (row["part"], row["model"]) != ("total", "lognormal"):
            assert abs(row["estimate"] - row["truth"]) < 4 * row["estimate_se"]


def test_failed_replicates_are_not_low_power():
    found = tally(np.array([3, 3, 3, 0.1, np.nan, 3]), np.array([1, 1, 1, 1, 1, np.nan]), 1.96)
    assert (found["runs"], found["failed"], found["power"]) == (6, 2, 0.75)
