"""Integrating a unit's own normal effect out."""

from functools import cache

import numpy as np
from scipy.special import wrightomega

# The largest conditional variance at which each number of nodes keeps a unit's log likelihood
# within about 2e-4. No nodes means the corrected Laplace step.
NODES_UP_TO = ((0.2, 0), (0.6, 9), (2.0, 21), (np.inf, 41))


@cache
def gauss_hermite(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for a standard normal, the central node first."""
    if not count:
        return np.empty(0), np.empty(0)
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    order = np.argsort(np.abs(nodes))
    return nodes[order], weights[order] / weights.sum()


def nodes_needed(a: np.ndarray, m: np.ndarray, variance: np.ndarray | float) -> int:
    """For log_normal_mixture near these values. The fewer the units, the more room is left for
    the variance to exceed its estimate."""
    variance = (1 + 30 / np.sqrt(len(a))) * variance
    widest = np.max(variance / (1 + wrightomega(np.log(variance) + m + a * variance)))
    return next(count for limit, count in NODES_UP_TO if widest <= limit)


def stan_nodes(name: str, count: int) -> dict[str, object]:
    nodes, weights = gauss_hermite(count)
    return {f"n_{name}_nodes": count, f"{name}_nodes": nodes, f"{name}_weights": weights}


def log_normal_mixture(a: np.ndarray, m: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The log of the integral of exp(a y - exp(y)) over y ~ normal(m, variance)."""
    w = wrightomega(np.log(variance) + m + a * variance)
    rate, width2 = w / variance, variance / (1 + w)
    mode, width = np.log(rate), np.sqrt(width2)
    count = next(count for limit, count in NODES_UP_TO if width2.max(initial=0) <= limit)
    mass = sum(
        weight * np.exp(rate * (width * x - np.expm1(width * x)) + 0.5 * x**2 * rate * width2)
        for x, weight in zip(*gauss_hermite(count or 7), strict=True)
    )
    return a * mode - rate - 0.5 * (mode - m) ** 2 / variance - 0.5 * np.log1p(w) + np.log(mass)
