"""Numbers and estimates as a reader wants them."""

import math
from collections.abc import Callable, Iterable

import numpy as np


def number(value: float, digits: int = 3) -> str:
    """Significant digits, with no exponent in the usual range."""
    if not math.isfinite(value):
        return "\N{EN DASH}"
    if abs(value) < 1e-9:
        return "0"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits - 1}e}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits - 1}e}"))))
    return f"{value:,.{max(digits - 1 - magnitude, 0)}f}"


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def tails(interval: float) -> np.ndarray:
    """The probabilities at the ends of an equal-tailed interval."""
    return np.array([1 - interval, 1 + interval]) / 2


def bounds(draws: np.ndarray, interval: float) -> np.ndarray:
    """The mean and the equal-tailed interval."""
    return np.r_[draws.mean(), np.quantile(draws, tails(interval))]


def estimate(
    draws: np.ndarray, interval: float, scale: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> str:
    """As in 1.84 [1.52, 2.23]. `scale` is applied to the mean and to the interval's ends."""
    return with_interval(*scale(bounds(draws, interval)))


def with_interval(mean: float, lower: float, upper: float) -> str:
    width = abs(upper - lower)
    if not (1e-9 < width < 1e9 and abs(mean) < 1e9):
        return f"{number(mean)} [{number(lower)}, {number(upper)}]"
    # As many decimals as the interval's width bears out, and two for a number near 1.
    decimals = max(1 - math.floor(math.log10(width)), 2 if abs(mean) < 10 else 0)
    ends = (f"{value:z,.{decimals}f}" for value in (mean, lower, upper))
    return "{} [{}, {}]".format(*ends)


def listed(words: Iterable[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"
