"""Maximum-likelihood regressions of many data sets at once, on sufficient statistics.

`x` is rows by predictors, and is shared. Statistics are data sets by rows, each summed over the
observations on that row. A data set that cannot be fitted gets NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize.elementwise import find_root

ITERATIONS = 100
CONVERGED = 1e-8
LOG_EXCESS_RANGE = (np.log(1e-6), np.log(1e4))


@dataclass(frozen=True)
class Fits:
    coefficients: np.ndarray
    covariance: np.ndarray
    # 1/shape for counts, the squared CV for a gamma, or the residual variance.
    dispersion: np.ndarray
    unit_variance: np.ndarray | None = None

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.diagonal(self.covariance, axis1=-2, axis2=-1))


@dataclass(frozen=True)
class Sums:
    """Observations, or their weights; and the weighted sums of the values and of their squares."""

    weight: np.ndarray
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of_each(cls, values: np.ndarray) -> "Sums":
        """One observation a row."""
        return cls(np.ones(values.shape), values, values**2)

    def __getitem__(self, sets: np.ndarray) -> "Sums":
        return Sums(self.weight[sets], self.first[sets], self.second[sets])

    def squares_about(self, centre: np.ndarray) -> np.ndarray:
        return self.second + centre * (self.weight * centre - 2 * self.first)


def inverse(matrices: np.ndarray) -> np.ndarray:
    """Of positive definite matrices, with NaN for any other."""
    with np.errstate(all="ignore"):
        scale = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))
        scale = scale[..., None] * scale[..., None, :]
        scaled = np.nan_to_num(matrices / scale, posinf=0, neginf=0)
        usable = (np.linalg.det(scaled) > 0)[..., None, None]
        inverted = np.linalg.inv(np.where(usable, scaled, np.eye(scaled.shape[-1])))
        usable &= np.abs(inverted).max(axis=(-2, -1), keepdims=True) < 1e12
        return np.where(usable, inverted / scale, np.nan)


def _gram(x: np.ndarray, weight: np.ndarray) -> np.ndarray:
    products = (x[:, :, None] * x[:, None, :]).reshape(len(x), -1)
    return (weight @ products).reshape(len(weight), x.shape[1], x.shape[1])


def _solve(x: np.ndarray, weight: np.ndarray, weighted: np.ndarray) -> tuple[np.ndarray, ...]:
    unscaled = inverse(_gram(x, weight))
    return np.matvec(unscaled, weighted @ x), unscaled


def _per_degree(squares: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    return squares / np.where(degrees > 0, degrees, np.nan)


def linear(x: np.ndarray, y: Sums) -> Fits:
    """Least squares, as R's lm."""
    coefficients, unscaled = _solve(x, y.weight, y.first)
    squares = y.squares_about(coefficients @ x.T).sum(axis=1)
    variance = _per_degree(squares, y.weight.sum(axis=1) - x.shape[1])
    return Fits(coefficients, unscaled * variance[:, None, None], variance)


@np.errstate(all="ignore")
def _log_link(
    x: np.ndarray,
    weight: np.ndarray,
    summed: np.ndarray,
    precision: Callable[[np.ndarray], np.ndarray | float],
    offset: np.ndarray | float = 0.0,
    start: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Fisher scoring. `precision` gives mean^2 / variance from the mean."""
    if start is None:
        overall = summed.sum(axis=1, keepdims=True) / weight.sum(axis=1, keepdims=True)
        guess = np.log((summed + 0.1 * overall) / (weight + 0.1)) - offset
        start = _solve(x, weight, weight * guess)[0]
    coefficients = start
    for _ in range(ITERATIONS):
        mean = np.exp(coefficients @ x.T + offset)
        each = precision(mean)
        step, unscaled = _solve(x, weight * each, (summed / mean - weight) * each)
        size = np.abs(step @ x.T).max(axis=1, keepdims=True)
        coefficients = coefficients + step / np.maximum(size, 1)
        if not (size > CONVERGED).any():
            break
    settled = size <= 100 * CONVERGED
    return np.where(settled, coefficients, np.nan), np.where(settled[..., None], unscaled, np.nan)


def gamma(x: np.ndarray, y: Sums, observations: np.ndarray | None = None) -> Fits:
    """Log link and Pearson's dispersion, as R's glm. Give `observations` if `y` is weighted."""
    coefficients, unscaled = _log_link(x, y.weight, y.first, lambda mean: 1.0)
    mean = np.exp(coefficients @ x.T)
    observations = y.weight.sum(axis=1) if observations is None else observations
    squares = (y.squares_about(mean) / mean**2).sum(axis=1)
    dispersion = _per_degree(squares, observations - x.shape[1])
    return Fits(coefficients, unscaled * dispersion[:, None, None], dispersion)


def poisson(
    x: np.ndarray, units: np.ndarray, events: np.ndarray, offset: np.ndarray | float = 0.0
) -> Fits:
    fitted = _log_link(x, units, events, lambda mean: mean, offset)
    return Fits(*fitted, np.zeros(len(events)))


def negative_binomial(
    x: np.ndarray,
    units: np.ndarray,
    events: np.ndarray,
    histogram: np.ndarray,
    offset: np.ndarray | float = 0.0,
) -> Fits:
    """As MASS's glm.nb. `histogram` holds each data set's units with 0, 1, 2... events.

    Counts that vary no more than a Poisson's get the Poisson fit, which is their maximum.
    """
    exceeding = histogram.sum(axis=1, keepdims=True) - histogram.cumsum(axis=1)
    counts = np.arange(histogram.shape[1])

    def score(log_excess: np.ndarray, sets: np.ndarray) -> np.ndarray:
        excess, mu = np.exp(log_excess)[:, None], mean[sets]
        by_row = units[sets] * np.log1p(excess * mu) / excess**2
        by_row -= (events[sets] + units[sets] / excess) * mu / (1 + excess * mu)
        return (exceeding[sets] * (counts / (1 + excess * counts))).sum(axis=1) + by_row.sum(axis=1)

    def precision(mean: np.ndarray) -> np.ndarray:
        return mean / (1 + excess[:, None] * mean)

    coefficients = poisson(x, units, events, offset).coefficients
    for _ in range(ITERATIONS):
        mean = np.exp(coefficients @ x.T + offset)
        excess = np.exp(_falling_root(score, len(mean), *LOG_EXCESS_RANGE))
        before = coefficients
        coefficients, covariance = _log_link(x, units, events, precision, offset, before)
        if not (moved := np.abs((coefficients - before) @ x.T).max(axis=1) > 1e-7).any():
            break
    return Fits(np.where(moved[:, None], np.nan, coefficients), covariance, excess)


@np.errstate(all="ignore")
def random_intercept(
    x: np.ndarray, n: np.ndarray, means: Sums, within: np.ndarray, reml: bool = True
) -> Fits:
    """A normal model with an intercept for each unit, as lme4's lmer.

    The units of a row have `n` values each. `means` sums their means, and `within` is each data
    set's sum of squares about those means.
    """
    degrees = means.weight @ n - reml * x.shape[1]
    typical = np.nanmean(means.weight @ n / means.weight.sum(axis=1))

    def at(share: np.ndarray, y: Sums, within: np.ndarray) -> tuple[np.ndarray, ...]:
        """`share` is the unit effect's part in the variance of a typical unit's mean."""
        ratio = share / (1 - share) / typical
        weight = n / (1 + n * ratio[:, None])
        coefficients, unscaled = _solve(x, y.weight * weight, y.first * weight)
        squares = weight * y.squares_about(coefficients @ x.T)
        return ratio, weight, coefficients, unscaled, squares, within + squares.sum(axis=1)

    def score(share: np.ndarray, sets: np.ndarray) -> np.ndarray:
        y = means[sets]
        _, weight, _, unscaled, squares, summed = at(share, y, within[sets])
        slope = degrees[sets] * np.vecdot(weight, squares) / summed - np.vecdot(y.weight, weight)
        if reml:
            slope += (unscaled * _gram(x, y.weight * weight**2)).sum(axis=(1, 2))
        return slope / (1 - share)

    share = _falling_root(score, len(within), 0.0, 1 - 1e-9)
    ratio, _, coefficients, unscaled, _, summed = at(share, means, within)
    variance = _per_degree(summed, degrees)
    return Fits(coefficients, unscaled * variance[:, None, None], variance, ratio * variance)


def _falling_root(
    score: Callable[[np.ndarray, np.ndarray], np.ndarray], count: int, low: float, high: float
) -> np.ndarray:
    """Where each data set's score falls through zero; `low` if it starts below, else NaN."""
    root = np.full(count, low)
    sets = np.flatnonzero(~(score(root, np.arange(count)) <= 0))
    if len(sets):
        found = find_root(score, (low, high), args=(sets,), tolerances={"xatol": 1e-6})
        root[sets] = np.where(found.success, found.x, np.nan)
    return root
