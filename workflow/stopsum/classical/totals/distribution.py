"""What every method offers, from the distribution of a total that is above zero."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stopsum.classical.totals.parts import Count, Magnitude
from stopsum.errors import StopsumError

FARTHEST = 1e-7  # how close to 1 the probability of a quantile may be


def _each(function: Callable[[float], float], values: ArrayLike) -> Any:
    array = np.asarray(values, float)
    if np.isnan(array).any():
        raise StopsumError("NaN is neither a total nor a probability.")
    found = np.array([function(value) for value in array.ravel()]).reshape(array.shape)
    return found if array.ndim else float(found)


class Total:
    """`zero`, `mean`, `sd` and `skewness` are exact, whatever the method.

    The functions take a number or an array.
    """

    def __init__(self, count: Count, magnitude: Magnitude) -> None:
        self.count, self.magnitude, self.zero = count, magnitude, count.zero
        (n1, n2, n3), (z1, z2, z3) = count.factorial_moments, magnitude.moments
        raw = np.array([n1 * z1, n1 * z2 + n2 * z1**2, n1 * z3 + 3 * n2 * z1 * z2 + n3 * z1**3])
        first, second, third = (1 - self.zero) * raw
        self.mean, self.sd = float(first), math.sqrt(second - first**2)
        self.skewness = float((third - 3 * first * second + 2 * first**3) / self.sd**3)

    def cdf(self, x: ArrayLike) -> Any:
        """P(total <= x), which is `zero` at 0."""
        return _each(lambda at: self._cdf(at) if 0 < at < math.inf else self._ends(at), x)

    def quantile(self, probability: ArrayLike) -> Any:
        return _each(self._checked_quantile, probability)

    def tail_mean(self, probability: ArrayLike) -> Any:
        """The mean of the largest 1 - probability of totals: the tail value at risk."""
        return _each(lambda p: self._tail_mean(p, self._checked_quantile(p)), probability)

    def _ends(self, x: float) -> float:
        return self.zero if x == 0 else float(x > 0)

    def _checked_quantile(self, p: float) -> float:
        if not 0 <= p <= 1 - FARTHEST:
            raise StopsumError(f"A probability must be from 0 to 1 - {FARTHEST:g}, not {p}.")
        return self._quantile(p) if p > self.zero else 0.0

    def _cdf(self, x: float) -> float:
        return self.zero + (1 - self.zero) * self._positive_cdf(x)

    def _quantile(self, p: float) -> float:
        return self._positive_quantile((p - self.zero) / (1 - self.zero))

    def _tail_mean(self, p: float, quantile: float) -> float:
        limited = (1 - self.zero) * self._positive_limited_mean(quantile) if quantile else 0.0
        return quantile + (self.mean - limited) / (1 - p)

    def _positive_cdf(self, x: float) -> float:
        raise NotImplementedError

    def _positive_quantile(self, p: float) -> float:
        raise NotImplementedError

    def _positive_limited_mean(self, x: float) -> float:
        """E[min(total, x)]."""
        raise NotImplementedError
