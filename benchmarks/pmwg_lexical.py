"""PMwG on the lexical decision data, with the tutorial's priors and default settings."""

import numpy as np
from benchmarks.harness import Row, smallest_ess, timed
from benchmarks.lexical_decision import brms_fit, lexical_study

from stopsum.sdt.fit import fit


def run(quick: bool = False) -> list[Row]:
    # PMwG needs the Huang-Wand prior and brms cannot take it, so the covariance priors differ.
    (ours, _), seconds = timed(lambda: fit(*lexical_study(), "pmwg"))
    means, speed = brms_fit(quick)
    gap = np.abs(ours.pooled_coefficients.mean(axis=0) - means).max()
    return [
        Row(
            "lexical decision, PMwG",
            "brms",
            "effective samples a CPU second",
            smallest_ess(ours.population) / seconds,
            speed,
            3,
            f"group means within {gap:.3f}",
            gap < 0.03,
        )
    ]
