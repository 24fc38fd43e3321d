"""The likelihood that LOO and DIC use, against SciPy event by event, with every constant."""

import numpy as np
import pytest

from stopsum.calibration.sums_designs import study_of
from stopsum.core.likelihood import by_point
from stopsum.sums.build import build_model
from stopsum.sums.data import Observed
from stopsum.sums.pointwise import scoring
from sums.test_densities import (
    COUNTS,
    LAG,
    MAGNITUDES,
    each_magnitude_option,
    magnitude_study,
    plain_log_likelihood,
    simulated,
)


def assert_same_likelihood(study, observed, rng):
    model = build_model(study, observed, study.fits[0])
    values = model.prior.location + rng.normal(0, 0.3, (2, len(model.prior.location)))
    names = [" ".join(name) for name in model.hierarchy.coefficient_names]
    plain = [
        plain_log_likelihood(study, observed, dict(zip(names, row, strict=True))) for row in values
    ]
    scored = scoring(study, model)
    assert by_point(scored, values) @ scored.weights == pytest.approx(plain, abs=5e-3)
    return scored


@pytest.mark.parametrize("family", COUNTS)
@pytest.mark.parametrize("zeros", ["seen", "truncated", "hurdle"])
def test_counts(family, zeros, rng):
    study = study_of(
        frequency={"family": family, "hurdle": str(zeros == "hurdle")},
        data={"exposure": "years"} | ({"units": None} if zeros == "truncated" else {}),
    )
    assert_same_likelihood(study, simulated(study, rng), rng)


@pytest.mark.parametrize("family", MAGNITUDES)
@each_magnitude_option
def test_magnitudes(family, options, rng):
    study = magnitude_study(family, options)
    assert_same_likelihood(study, simulated(study, rng), rng)


def test_autocorrelated_counts(rng):
    study = study_of(frequency={"family": "negative_binomial"} | LAG)
    assert_same_likelihood(study, simulated(study, rng, rounds=4), rng)


def test_counts_and_totals_alone(rng):
    study = study_of(frequency={"family": "poisson"})
    assert_same_likelihood(study, Observed(simulated(study, rng).units, None), rng)


def test_empty_units_that_are_alike_share_a_point_and_leave_one_at_a_time(rng):
    study = study_of(frequency={"family": "poisson"})
    observed = simulated(study, rng, **{"frequency Intercept": -0.7})
    scored = assert_same_likelihood(study, observed, rng)
    assert len(scored.weights) == np.count_nonzero(observed.n) + 2
    assert scored.person is None

    kept = scored.weights - (np.arange(len(scored.weights)) == scored.weights.argmax())
    fewer = scored.on_fewer(kept).observed
    assert (len(fewer.n), fewer.n.sum()) == (len(observed.n) - 1, observed.n.sum())
