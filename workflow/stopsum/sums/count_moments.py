"""The moments of a count that expected totals need, for many draws and rows at once.

They are numerical sums over the pmf. Being smooth, they are summed once on a grid of log mean,
dispersion and kappa, and interpolated to each draw.
"""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import logsumexp

from stopsum.sums import count_families as families

COARSE_STEP, FINE_STEP = 0.1, 0.02
LOWEST, HIGHEST = -20.0, 16.0  # log means; beyond them the moments are straight lines


class CountMoments:
    def __init__(self, family: str, log_dispersion: np.ndarray, kappa: np.ndarray) -> None:
        self.family = family
        self.dispersions, self.dispersion_weights = _interpolation(log_dispersion)
        self.kappas, self.kappa_weights = _interpolation(kappa)
        self.grid = np.empty(0)

    def __call__(self, log_mean: np.ndarray) -> list[np.ndarray]:
        """Logs of P(n > 0), E[n | n > 0] and E[n^(1 + kappa) | n > 0], draws by rows."""
        low, high = np.clip([log_mean.min(), log_mean.max()], LOWEST, HIGHEST)
        if not len(self.grid) or low < self.grid[0] or high > self.grid[-1]:
            self._tabulate(self.grid.min(initial=low) - 0.5, self.grid.max(initial=high) + 0.5)
        position = (log_mean - self.grid[0]) / FINE_STEP
        below = np.clip(position.astype(int), 0, len(self.grid) - 2)
        position -= below
        below += len(self.grid) * np.arange(len(log_mean))[:, None]
        values = []
        for table in self.tables:
            left = table.take(below)
            values.append(left + position * (table.take(below + 1) - left))
        return values

    def _tabulate(self, low: float, high: float) -> None:
        coarse = np.arange(low, high + COARSE_STEP, COARSE_STEP)
        self.grid = np.arange(low, high + FINE_STEP, FINE_STEP)
        powers = np.r_[0, 1, 1 + self.kappas]
        sums = np.empty((len(coarse), len(self.dispersions), len(powers)))
        for at, dispersion in enumerate(self.dispersions):
            k, widths = _support(self.family, np.exp(coarse[-1]), dispersion)
            log_mass = families.log_pmf(self.family, k, coarse[:, None], dispersion) + np.log(
                widths
            )
            positive = logsumexp(log_mass, axis=1, keepdims=True)
            sums[:, at] = np.log(np.exp(log_mass - positive) @ k[:, None] ** powers)
            # The sum keeps its precision where events are rare, and 1 - P(0) where they are not.
            from_zero = families.log_positive(self.family, coarse, dispersion)
            sums[:, at, 0] = np.where(positive[:, 0] < -3, positive[:, 0], from_zero)
        fine = CubicSpline(coarse, sums)(self.grid)
        both = self.dispersion_weights[:, :, None] * self.kappa_weights[:, None, :]
        self.tables = [
            self.dispersion_weights @ fine[..., 0].T,
            self.dispersion_weights @ fine[..., 1].T,
            both.reshape(len(both), -1) @ fine[..., 2:].reshape(len(fine), -1).T,
        ]


def _interpolation(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Chebyshev nodes over the draws' range, and each draw's weights on them."""
    middle, half = (draws.max() + draws.min()) / 2, np.ptp(draws) / 2
    if half < 1e-9:
        return np.array([middle]), np.ones((len(draws), 1))
    count = min(4 + int(3 * half), 16)
    nodes = np.polynomial.chebyshev.chebpts1(count)
    basis = [
        np.polynomial.chebyshev.chebvander(x, count - 1) for x in (nodes, (draws - middle) / half)
    ]
    return middle + half * nodes, basis[1] @ np.linalg.inv(basis[0])


def _support(
    family: str, largest_mean: float, log_dispersion: float
) -> tuple[np.ndarray, np.ndarray]:
    """Counts from 1 far into the tail, and how many each stands for.

    Large counts are spaced out as far as the pmf's width there allows.
    """
    dispersion = np.exp(log_dispersion)
    nu, relative_sd, tail = 1.0, 0.0, 1.0
    if family == "com_poisson":
        nu = 1 + dispersion
    elif family == "negative_binomial":
        relative_sd, tail = dispersion, 1 + 8 * (dispersion + 0.01) + 30 * dispersion**2
    elif family == "poisson_lognormal":
        relative_sd, tail = dispersion, np.exp(min(1.5 * dispersion**2 + 6 * dispersion, 20))
    last = tail * largest_mean + 10 * np.sqrt(tail * largest_mean) + 30
    counts = [0.0, 1.0]
    while (k := counts[-1]) < last:
        counts.append(k + max(1, min(0.02 * k, 0.7 * np.sqrt(k / nu + (relative_sd * k) ** 2))))
    return np.array(counts[1:]), np.gradient(counts)[1:]
