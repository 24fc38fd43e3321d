"""Known parameters for simulation, named as in parameters.csv: "part term"."""

from collections.abc import Mapping

import numpy as np

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import population_names
from stopsum.errors import StopsumError, did_you_mean


def true_population(hierarchy: Hierarchy, truth: Mapping[str, float]) -> np.ndarray:
    """Coefficients, SDs and correlations. One that is not named is zero."""
    names = [" ".join(name) for name in population_names(hierarchy)]
    if unknown := [name for name in truth if name not in names]:
        raise StopsumError(
            *(
                f"The model has no parameter '{name}'.{did_you_mean(name, names)}"
                for name in unknown
            )
        )
    return np.array([truth.get(name, 0.0) for name in names])


def true_values(
    hierarchy: Hierarchy, truth: Mapping[str, float], rng: np.random.Generator
) -> np.ndarray:
    """The coefficients, and then group effects drawn from their true distribution."""
    ends = np.cumsum([hierarchy.n_coefficients, len(hierarchy.sd_names)])
    coefficients, sds, correlations = np.split(true_population(hierarchy, truth), ends)
    return np.r_[
        coefficients, hierarchy.draw_effects(hierarchy.covariances(sds, correlations), rng)
    ]
