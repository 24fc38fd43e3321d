"""PMwG on the lexical decision data, with the tutorial's priors and default settings."""

import numpy as np
from benchmarks.harness import Row, smallest_ess, timed
from benchmarks.lexical_decision import brms_fit, lexical_study

from stopsum.sdt.fit import fit


def run(quick: bool = False) -> list[Row]:
    (ours, _), seconds = timed(lambda: fit(*lexical_study(), "pmwg"))
    # PMwG needs the Huang-Wand prior, which brms cannot take and which moves the means by up to
    # 0.08. So its answer is checked against Stan's, which lexical_decision checks against brms.
    stan, _ = fit(*lexical_study(), "stan", cores=2)
    gap = np.abs(
        ours.pooled_coefficients.mean(axis=0) - stan.pooled_coefficients.mean(axis=0)
    ).max()
    return [
        Row(
            "lexical decision, PMwG",
            "brms",
            "effective samples a CPU second",
            smallest_ess(ours.population) / seconds,
            brms_fit(quick)[1],
            3,
            f"group means within {gap:.3f} of Stan's under the same prior",
            gap < 0.03,
        )
    ]
