"""Parameters to simulate from: named as in parameters.csv ("part term"), or from the prior."""

from collections.abc import Mapping

import numpy as np

from stopsum.core.coordinates import correlation_roots
from stopsum.core.hierarchy import Hierarchy
from stopsum.core.priors import LKJ_SHAPE, Prior
from stopsum.errors import StopsumError, did_you_mean


def true_population(hierarchy: Hierarchy, truth: Mapping[str, float]) -> np.ndarray:
    """Coefficients, SDs and correlations. One that is not named is zero."""
    names = hierarchy.population_labels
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
    return _with_effects(hierarchy, true_population(hierarchy, truth), rng)


def draw_from_prior(
    hierarchy: Hierarchy, prior: Prior, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The population parameters, and the coefficients with group effects to match."""
    sds, correlations = np.abs(rng.normal(0, prior.sd_scale)), []
    start = 0
    for block in hierarchy.blocks:
        size = len(block.terms)
        lower = np.tril_indices(size, -1)
        if prior.huang_wand:
            # Inverse Wishart with nu + size - 1 degrees of freedom, where nu is 2 and A is 1.
            normals = rng.normal(0, np.sqrt(0.25 / rng.gamma(0.5, size=size)), (size + 1, size))
            covariance = np.linalg.inv(normals.T @ normals)
            own = sds[start : start + size] = np.sqrt(np.diag(covariance))
            correlation = covariance / np.outer(own, own)
        else:
            shape = LKJ_SHAPE + (size - 2 - lower[1]) / 2
            root = correlation_roots(np.arctanh(2 * rng.beta(shape, shape) - 1), size)
            correlation = root @ root.T
        correlations.append(correlation[lower])
        start += size
    population = np.concatenate([prior.draw_coefficients(rng), sds, *correlations])
    return population, _with_effects(hierarchy, population, rng)


def _with_effects(
    hierarchy: Hierarchy, population: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    coefficients, sds, correlations = hierarchy.split(population)
    effects = hierarchy.draw_effects(hierarchy.covariances(sds, correlations), rng)
    return np.r_[coefficients, effects]
