"""Two yes/no analyses of Vuorre's "Bayesian Estimation of Signal Detection Models" (brms)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stopsum.core.posterior import load_posterior
from stopsum.paths import StudyFiles
from stopsum.reproduce.result import Result, estimates, near

TOLERANCE = 0.04
# The mean and the 95% interval of d' and of c, and then their SDs between people.
PUBLISHED = {
    "old_new_recognition": ((1.06, 0.89, 1.24), (0.13, 0.04, 0.22), (0.40, 0.21)),
    "koen_old_new": ((1.17, 1.04, 1.29), (-0.22, -0.33, -0.12), (0.42, 0.34)),
}


def results() -> Iterator[Result]:
    for study, (d, c, sds) in PUBLISHED.items():
        effects: pd.DataFrame = estimates(study, "effects", "stan")
        for name, part, printed in (("d'", "sensitivity", d), ("c", "criterion", c)):
            for column, value in zip(("mean", "lower", "upper"), printed, strict=True):
                ours = effects.loc[f"{part} Intercept", column]
                yield near(f"{study}: {name}, {column}", ours, value, TOLERANCE)

        # Our criterion varies as C, and c is C - d'/2.
        posterior = load_posterior(StudyFiles(study).posterior("stan"))
        of_d, of_criterion = np.moveaxis(posterior.sds, -1, 0)
        shared = posterior.correlations[..., 0] * of_d * of_criterion
        of_c = np.sqrt(of_criterion**2 + of_d**2 / 4 - shared)
        for name, draws, value in zip(("d'", "c"), (of_d, of_c), sds, strict=True):
            yield near(f"{study}: SD of {name} between people", draws.mean(), value, TOLERANCE)
