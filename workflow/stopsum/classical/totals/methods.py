"""The methods that need no grid: the exact series, two normal approximations, and simulation."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, ndtr, ndtri

from stopsum.classical.totals.distribution import Total
from stopsum.classical.totals.parts import Count, Magnitude
from stopsum.errors import StopsumError

MOST_DRAWS = 2e9
FEWEST_BEYOND = 10  # simulated totals beyond a quantile


class SeriesTotal(Total):
    """Equation 1, summed: a sum of n gamma or inverse Gaussian magnitudes keeps its family."""

    def __init__(self, count: Count, magnitude: Magnitude) -> None:
        if magnitude.family == "lognormal":
            raise StopsumError("A sum of lognormals has no exact series. Use the method 'fft'.")
        super().__init__(count, magnitude)
        self._n, self._p = count.support

    def log_density(self, x: ArrayLike) -> Any:
        """At totals above 0."""
        at = np.asarray(x, float)[..., None]
        if not (at > 0).all():
            raise StopsumError("Only totals above 0 have a density. The rest is `zero`.")
        terms = self.magnitude.log_density(at, self._n)
        return logsumexp(terms, axis=-1, b=self._p * (1 - self.zero))

    def _positive_cdf(self, x: float) -> float:
        return max(1 - self._p @ self.magnitude.above(x, self._n), 0.0)

    def _positive_quantile(self, p: float) -> float:
        from scipy.optimize import brentq

        def excess(log_x: float) -> float:
            return self._positive_cdf(math.exp(log_x)) - p

        # Markov's inequality bounds the quantile from above.
        high = math.log(2 * self.mean / (1 - self.zero) / (1 - p))
        return math.exp(brentq(excess, high - 600, high)) if excess(high - 600) < 0 else 0.0

    def _positive_limited_mean(self, x: float) -> float:
        return self._p @ self.magnitude.limited(x, n=self._n)


class NormalTotal(Total):
    """From the mean and SD. What it puts below zero, or short of the atom, is moved to zero."""

    @property
    def _bend(self) -> float:
        return 0.0

    def _cdf(self, x: float) -> float:
        y = (x - self.mean) / self.sd + self._bend
        root = 1 + 4 * self._bend * y
        found = ndtr(2 * y / (1 + math.sqrt(root))) if root >= 0 else float(self._bend < 0)
        return max(found, self.zero)

    def _quantile(self, p: float) -> float:
        z = ndtri(p)
        if 1 + 2 * self._bend * z < 0:
            z = -0.5 / self._bend  # where the parabola turns back
        return max(self.mean + self.sd * (z + self._bend * (z**2 - 1)), 0.0)

    def _tail_mean(self, p: float, quantile: float) -> float:
        if not quantile:
            return self.mean / (1 - p)
        z = ndtri(p)
        density = math.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
        return self.mean + self.sd * density * (1 + self._bend * z) / (1 - p)


class NormalPowerTotal(NormalTotal):
    """The normal, bent to the skewness. It is meant for a skewness below about 1."""

    @property
    def _bend(self) -> float:
        return self.skewness / 6


class SimulatedTotal(Total):
    """Every run has at least one event, since the atom at zero is known."""

    def __init__(
        self, count: Count, magnitude: Magnitude, runs: int = 1_000_000, seed: int = 1
    ) -> None:
        super().__init__(count, magnitude)
        each = count.factorial_moments[0] if magnitude.family == "lognormal" else 0
        if not 1 <= runs <= (most := int(min(MOST_DRAWS / max(each, 1), 1e8))):
            raise StopsumError(f"runs must be from 1 to {most:,} here, not {runs:,}.")
        rng, (n, p) = np.random.default_rng(int(seed)), count.support
        self._totals = np.sort(magnitude.draw_sums(rng.choice(n, int(runs), p=p), rng))

    def _positive_cdf(self, x: float) -> float:
        return float(np.searchsorted(self._totals, x, "right") / len(self._totals))

    def _positive_quantile(self, p: float) -> float:
        if (1 - p) * len(self._totals) < FEWEST_BEYOND:
            raise StopsumError(f"That quantile needs at least {FEWEST_BEYOND / (1 - p):,.0f} runs.")
        return self._totals[int(p * len(self._totals))]

    def _tail_mean(self, p: float, quantile: float) -> float:
        return quantile + (1 - self.zero) * np.maximum(self._totals - quantile, 0).mean() / (1 - p)
