"""A slice of the calibration target, and that its rule can fail."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from stopsum.calibration.case import Case, judge
from stopsum.calibration.run import cases, replicate


def verdict(kind, z):
    case = Case("case", kind, len(z), dict)
    return judge({"case": case}, {"case": pd.DataFrame({"x": norm.cdf(z)})})["passed"].item()


@pytest.mark.parametrize("kind", ["ranks", "coverage"])
def test_the_rule_passes_calibrated_posteriors_only(kind, rng):
    z = rng.normal(size=1000)
    assert verdict(kind, z)
    assert not verdict(kind, z + 0.7)
    assert not verdict(kind, z * 1.3)
    assert not verdict(kind, z / 1.4)
    assert not verdict(kind, np.r_[z, np.nan])


def test_a_slice_of_the_ranks():
    name = "sums_ranks.negative_binomial"
    assert judge(cases(), {name: replicate(name, range(40))})["passed"].all()


def test_a_slice_of_the_coverage():
    """Only the default copes with under-dispersed counts. Four misses in 12 is 1 in 450."""
    misses = {
        name: (abs(replicate(f"sums_coverage.{name}", range(12)) - 0.5) > 0.475).sum().item()
        for name in ("under_dispersed", "under_dispersed_negative_binomial")
    }
    assert misses["under_dispersed"] < 4 <= misses["under_dispersed_negative_binomial"]
