"""Integrating a unit's own normal effect out.

The integral is Laplace's approximation times a factor near 1. That factor depends on `width2`,
the effect's variance given the unit's data, and on the `share` of its precision that they give.
"""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebpts1
from numpy.polynomial.polynomial import polyvander2d
from scipy.special import wrightomega

TOLERANCE = 2e-4  # of a unit's log likelihood
# The largest width2 at which each number of nodes keeps to that.
NODES_UP_TO = ((0.05, 4), (0.2, 7), (0.6, 9), (2.0, 21), (np.inf, 41))
# Polynomials for the factor's log, cheapest first: the degrees in width2 and in the share.
DEGREES = ((1, 2), (1, 3), (1, 4), (2, 4), (2, 6), (3, 6), (3, 8), (4, 10), (5, 12))
WIDEST_POLYNOMIAL = 3.0
ROOM = 1.3  # for the other parameters to move


@cache
def gauss_hermite(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for a standard normal."""
    if not count:
        return np.empty(0), np.empty(0)
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()


def nodes_needed(width2: float) -> int:
    return next(count for limit, count in NODES_UP_TO if width2 <= limit)


def _log_factor(width2: np.ndarray, share: np.ndarray, count: int) -> np.ndarray:
    width, rate = np.sqrt(width2), share / width2
    mass = sum(
        weight * np.exp(rate * (width * x - np.expm1(width * x)) + 0.5 * x**2 * share)
        for x, weight in zip(*gauss_hermite(count), strict=True)
    )
    return np.log(np.asarray(mass))


def log_normal_mixture(a: np.ndarray, m: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The log of the integral of exp(a y - exp(y)) over y ~ normal(m, variance)."""
    w = wrightomega(np.log(variance) + m + a * variance)
    rate, width2 = w / variance, variance / (1 + w)
    mode = np.log(rate)
    laplace = a * mode - rate - 0.5 * (mode - m) ** 2 / variance - 0.5 * np.log1p(w)
    return laplace + _log_factor(width2, w / (1 + w), nodes_needed(width2.max(initial=0)))


def widest_near(a: np.ndarray, m: np.ndarray, variance: np.ndarray | float, n: np.ndarray) -> float:
    """The largest width2 near these values, for units with n events.

    Units with several events tell of the variance. The fewer they are, the more room it is left.
    """
    variance = (1 + 30 / np.sqrt(1 + (n > 1).sum())) * variance
    return ROOM * float(np.max(variance / (1 + wrightomega(np.log(variance) + m + a * variance))))


def bounded(width2: float) -> float:
    return width2 / (1 + width2 / 4)


def correction(widest: float, rarest: float = 1.0) -> np.ndarray | None:
    """The cheapest polynomial that is accurate up to that width2, highest powers first.

    Its variables are the share and bounded(width2). The error is also small beside the rate
    exp(y), down to a rate of `rarest`.
    """
    if widest > WIDEST_POLYNOMIAL:
        return None
    reach, grid = bounded(widest), (1 + chebpts1(24)) / 2
    along, share = (axis.ravel() for axis in np.meshgrid(grid, grid))
    width2 = 1 / (1 / (reach * along) - 0.25)
    weight = 1 / np.clip(share / width2, min(rarest, 1), 1)
    exact = weight * _log_factor(width2, share, 61)
    for rows, columns in DEGREES:
        basis = polyvander2d(along, share, [rows - 1, columns - 1])
        basis *= (along * share * weight)[:, None]
        fitted = np.linalg.lstsq(basis, exact)[0]
        if np.abs(basis @ fitted - exact).max() < TOLERANCE:
            scaled = fitted.reshape(rows, columns) / reach ** np.arange(1, rows + 1)[:, None]
            return scaled[::-1, ::-1]
    return None


def stan_quadrature(name: str, nodes: int = 0) -> dict[str, object]:
    """With no polynomial."""
    points, weights = gauss_hermite(nodes)
    return {
        f"n_{name}_nodes": nodes,
        f"{name}_nodes": points,
        f"{name}_weights": weights,
        f"{name}_degrees": (0, 0),
        f"{name}_correction": [],
        f"{name}_limit": 0,
    }


def stan_mixture(name: str, widest: float, rarest: float = 1.0) -> dict[str, object]:
    """The data of Stan's log_normal_mixture, whose nodes serve any draw past `widest`."""
    widest = max(widest, 0.02)
    data = stan_quadrature(name, nodes_needed(max(2 * widest, 2)))
    if (polynomial := correction(widest, rarest)) is not None:
        fitted = {"degrees": polynomial.shape, "correction": polynomial, "limit": bounded(widest)}
        data |= {f"{name}_{key}": value for key, value in fitted.items()}
    return data
