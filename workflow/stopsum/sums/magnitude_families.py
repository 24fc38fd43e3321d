"""Distributions of a magnitude, each a scale family: z = exp(location) x noise.

The spread is the noise's coefficient of variation, or for the lognormal the SD of its log. The
noise has mean 1, except that the lognormal's has median 1.
"""

import numpy as np
from scipy.special import gammaln, kve

STAN_CODES = {"gamma": 1, "exponential": 1, "lognormal": 2, "inverse_gaussian": 3}
TITLES = {
    "gamma": "gamma",
    "exponential": "exponential",
    "lognormal": "lognormal",
    "inverse_gaussian": "inverse Gaussian",
}


def further_statistic(family: str, magnitudes: np.ndarray) -> np.ndarray:
    """What must be summed beyond z and log z."""
    return np.log(magnitudes) ** 2 if family == "lognormal" else 1 / magnitudes


def draw_noise(family: str, spread: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if family == "lognormal":
        return rng.lognormal(0, spread)
    if family == "inverse_gaussian":
        return rng.wald(1, spread**-2)
    return np.maximum(rng.gamma(spread**-2, spread**2), np.finfo(float).tiny)


def log_moment(family: str, spread: np.ndarray, power: np.ndarray | float = 1.0) -> np.ndarray:
    """log E[noise^power]. A gamma's is infinite from power = -shape down."""
    shape = spread**-2.0
    if family == "lognormal":
        return 0.5 * (power * spread) ** 2
    if family == "inverse_gaussian":
        return np.log(kve(power - 0.5, shape) / kve(0.5, shape))
    finite = gammaln(shape + power) - gammaln(shape) - power * np.log(shape)
    return np.where(shape + power > 0, finite, np.inf)


def natural_spread(family: str, log_spread: np.ndarray) -> dict[str, np.ndarray]:
    """The spread under the family's usual name."""
    if family == "lognormal":
        return {"sigma": np.exp(log_spread)}
    return {"shape": np.exp(-2 * log_spread)} if family == "gamma" else {"cv": np.exp(log_spread)}
