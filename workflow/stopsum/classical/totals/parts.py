"""What a total is made of: a count, and the magnitude of each event."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from stopsum.classical.noise import draw_noise_sums
from stopsum.errors import StopsumError

LARGEST_TABLE = 5_000_000


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < math.inf:
            raise StopsumError(f"{name} must be a finite number above 0, not {value}.")


@dataclass(frozen=True)
class Count:
    """Everything but `zero` describes the count given that there is at least one event."""

    zero: float  # the probability of no event
    rate: float = 0.0  # the mean before any change to `zero`
    excess: float = 0.0  # 1/shape
    table: tuple[float, ...] = ()  # or else the probabilities of 1, 2, 3...

    @classmethod
    def poisson(cls, mean: float) -> Self:
        _require_positive(mean=mean)
        return cls(math.exp(-mean), mean)

    @classmethod
    def negative_binomial(cls, mean: float, shape: float) -> Self:
        """The variance is mean + mean^2 / shape."""
        _require_positive(mean=mean, shape=shape)
        return cls(math.exp(-shape * math.log1p(mean / shape)), mean, 1 / shape)

    @classmethod
    def from_probabilities(cls, probabilities: Sequence[float] | np.ndarray) -> Self:
        """Of 0, 1, 2... events."""
        p = np.asarray(probabilities, float)
        if p.ndim != 1 or not ((p >= 0).all() and abs(p.sum() - 1) < 1e-6 and p[1:].any()):
            raise StopsumError(
                "The probabilities of 0, 1, 2... events must be at least 0, add up to 1, and "
                "allow an event."
            )
        return cls(float(p[0] / p.sum()), table=tuple(p[1:] / p[1:].sum()))

    def with_zero(self, probability: float) -> Self:
        """A hurdle; or, with a probability of 0, the zero-truncated count."""
        if not 0 <= probability < 1:
            raise StopsumError(f"The probability of no event is from 0 to below 1: {probability}.")
        return replace(self, zero=probability)

    def log_generating(self, z: np.ndarray | float) -> np.ndarray:
        """log E[z^N] of the Poisson or the negative binomial, zeros included."""
        if self.excess:
            return -special.log1p(self.excess * self.rate * (1 - z)) / self.excess
        return np.asarray(self.rate * (z - 1))

    @cached_property
    def any_event(self) -> float:
        """Before any change to `zero`."""
        return 1.0 if self.table else -math.expm1(self.log_generating(0.0))

    def generating(self, z: np.ndarray) -> np.ndarray:
        if self.table:
            return z * np.polynomial.polynomial.polyval(z, self.table)
        if self.any_event == 1:
            # With many events most frequencies are far below rounding, and a complex exp is slow.
            log = self.log_generating(z)
            return np.exp(log, out=np.zeros_like(log), where=log.real > -60)
        return 1 + special.expm1(self.log_generating(z)) / self.any_event

    @cached_property
    def factorial_moments(self) -> tuple[float, ...]:
        """E[N], E[N(N - 1)] and E[N(N - 1)(N - 2)]."""
        if self.table:
            n, p = self.support
            return tuple(np.cumprod([n, n - 1, n - 2], axis=0, dtype=float) @ p)
        return tuple(np.cumprod(self.rate * (1 + self.excess * np.arange(3))) / self.any_event)

    @cached_property
    def support(self) -> tuple[np.ndarray, np.ndarray]:
        """The counts that matter, and their probabilities."""
        if self.table:
            return np.arange(1, len(self.table) + 1), np.array(self.table)
        from scipy import stats

        family = stats.poisson(self.rate)
        if self.excess:
            family = stats.nbinom(1 / self.excess, 1 / (1 + self.excess * self.rate))
        reach = 10 * family.std() + 40 * (1 + self.excess * self.rate)
        if reach > LARGEST_TABLE:
            raise StopsumError("The count takes too many values to list. Use the method 'fft'.")
        n = np.arange(max(1, int(self.rate - reach)), int(self.rate + reach))
        p = family.pmf(n)
        kept = p > 1e-18 * p.max()
        return n[kept], p[kept] / p[kept].sum()


@dataclass(frozen=True)
class Magnitude:
    """`scale` times a noise, whose spread is its CV or, for the lognormal, the SD of its log."""

    family: str
    scale: float
    spread: float

    @classmethod
    def gamma(cls, shape: float, scale: float) -> Self:
        _require_positive(shape=shape, scale=scale)
        return cls("gamma", shape * scale, shape**-0.5)

    @classmethod
    def exponential(cls, mean: float) -> Self:
        _require_positive(mean=mean)
        return cls("gamma", mean, 1.0)

    @classmethod
    def lognormal(cls, log_mean: float, log_sd: float) -> Self:
        _require_positive(**{"exp(log_mean)": float(np.exp(log_mean))}, log_sd=log_sd)
        if log_sd > 10:
            raise StopsumError(f"log_sd is the SD of the log, and can be 10 at most: {log_sd}.")
        return cls("lognormal", math.exp(log_mean), log_sd)

    @classmethod
    def inverse_gaussian(cls, mean: float, shape: float) -> Self:
        """The variance is mean^3 / shape."""
        _require_positive(mean=mean, shape=shape)
        return cls("inverse_gaussian", mean, math.sqrt(mean / shape))

    @property
    def moments(self) -> tuple[float, ...]:
        """E[Z], E[Z^2] and E[Z^3]."""
        v, orders = self.spread**2, np.arange(1, 4)
        if self.family == "lognormal":
            return tuple(self.scale**orders * np.exp(v * orders**2 / 2))
        third = 1 + 3 * v + (2 if self.family == "gamma" else 3) * v**2
        return tuple(float(self.scale) ** orders * np.array([1, 1 + v, third]))

    @np.errstate(divide="ignore")
    def above(self, x: np.ndarray | float, n: np.ndarray | int = 1) -> np.ndarray:
        """P(Z > x); with `n`, for a sum of n, which a lognormal does not have."""
        u, shape = np.asarray(x) / (n * self.scale), n / self.spread**2
        if self.family == "gamma":
            return special.gammaincc(shape, shape * u)
        if self.family == "lognormal":
            return special.ndtr(-np.log(u) / self.spread)
        z, reflected = _wald_terms(u, shape)
        return special.ndtr(-z) - reflected

    @np.errstate(divide="ignore")
    def limited(self, x: np.ndarray | float, order: int = 1, n: np.ndarray | int = 1) -> np.ndarray:
        """E[min(Z, x)^order], for an order of 1 or 2."""
        u, shape = np.asarray(x) / (n * self.scale), n / self.spread**2
        if self.family == "gamma":
            below = special.gammainc(shape + order, shape * u) * (1 + (order - 1) / shape)
        elif self.family == "lognormal":
            shift = order * self.spread
            below = math.exp(shift**2 / 2) * special.ndtr(np.log(u) / self.spread - shift)
        else:
            z, reflected = _wald_terms(u, shape)
            below = special.ndtr(z) - reflected
            if order == 2:
                edge = np.sqrt(2 * u / (np.pi * shape)) * np.exp(-(z**2) / 2)
                below = below / shape + special.ndtr(z) + reflected - edge
        return below * (n * self.scale) ** order + np.asarray(x) ** order * self.above(x, n)

    def log_density(self, x: np.ndarray, n: np.ndarray) -> np.ndarray:
        """Of a sum of n gamma or inverse Gaussian magnitudes."""
        u, shape = x / (n * self.scale), n / self.spread**2
        if self.family == "gamma":
            return shape * (np.log(shape * u) - u) - special.gammaln(shape) - np.log(x)
        return (np.log(shape / (2 * np.pi * u)) - shape * (u - 1) ** 2 / u) / 2 - np.log(x)

    def draw_sums(self, n: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.scale * draw_noise_sums(self.family, n, self.spread, rng)


def _wald_terms(u: np.ndarray, shape: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
    root = np.sqrt(shape / u)
    return root * (u - 1), np.exp(2 * shape + special.log_ndtr(-root * (u + 1)))
