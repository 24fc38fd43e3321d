"""The FFT and Panjer's recursion, on grids that are chosen and checked automatically.

The first grid holds the whole distribution, and must give back its exact mean and variance. A
total in its lowest eighth is read from a grid an eighth as long, and so on down, which keeps the
body of a heavy-tailed total as precise as its tail. Every grid must agree with one half as fine.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from stopsum.classical.totals.distribution import Total
from stopsum.classical.totals.parts import Count, Magnitude
from stopsum.errors import StopsumError

ZOOM = 8
DEEPEST = 12  # zooms, which reach down to 1e-11 of the first grid
FEWEST_POINTS, MOST_POINTS = 128, 2**23
MOST_PRODUCTS = 3e10  # in one recursion
NEGLIGIBLE = 1e-10  # the chance that any magnitude is beyond the first grid's cap
TILT = 20.0
CAPS = 1.25 ** np.arange(1, 400)  # to try, in units of the magnitude's scale


@dataclass(frozen=True)
class Grid:
    start: float
    step: float
    mass: np.ndarray

    @cached_property
    def points(self) -> np.ndarray:
        return self.start + self.step * np.arange(len(self.mass))

    @cached_property
    def edges(self) -> np.ndarray:
        """A point's mass is spread up to halfway to the next."""
        return self.points + self.step / 2

    @cached_property
    def cdf(self) -> np.ndarray:
        return np.maximum.accumulate(self.mass.cumsum().clip(0, 1))

    def limited_mean(self, x: float) -> float:
        """E[min(total, x)], where mass beyond the grid counts as x."""
        return float(x - self.mass @ np.maximum(x - self.points, 0))


class LatticeTotal(Total):
    def __init__(self, count: Count, magnitude: Magnitude, tolerance: float = 1e-4) -> None:
        """`tolerance` bounds the relative error of a quantile, and the absolute one of the cdf."""
        if not 1e-7 <= tolerance <= 1e-2:
            raise StopsumError(f"The tolerance must be from 1e-7 to 0.01, not {tolerance}.")
        super().__init__(count, magnitude)
        self.tolerance = tolerance
        self._grids = [self._whole()]

    def _compound(self, severity: np.ndarray, first: int, size: int, whole: bool) -> np.ndarray:
        """The total's mass on `size` points from the point `first`."""
        raise NotImplementedError

    def _grid(self, start: float, span: float, size: int, cap: float, whole: bool) -> Grid:
        if size > MOST_POINTS:
            raise StopsumError(
                f"No grid of up to {MOST_POINTS:,} points holds this total to a tolerance of "
                f"{self.tolerance:g}. Raise the tolerance, or use 'series' or 'simulation'."
            )
        step = span / size
        # Sharing each magnitude between its two neighbouring points keeps the mean.
        ends = step * np.arange(min(math.ceil(cap / step), size) + 2)
        limited = self.magnitude.limited(np.minimum(ends, cap))
        beyond = np.concatenate([[1.0], (limited[1:] - limited[:-1]) / step])
        severity, first = (beyond[:-1] - beyond[1:])[:size], int(start / step)
        return Grid(first * step, step, self._compound(severity, first, size, whole))

    def _whole(self) -> Grid:
        n1, n2, _ = self.count.factorial_moments
        caps = self.magnitude.scale * CAPS
        cap = float(caps[np.argmax(n1 * self.magnitude.above(caps) < NEGLIGIBLE)])
        z1, z2 = (float(self.magnitude.limited(cap, order)) for order in (1, 2))
        mean = n1 * z1
        variance = n1 * z2 + (n2 - n1**2) * z1**2
        reach = 8 * math.sqrt(variance)
        # The grid adds step^2 / 6 to the variance of each magnitude.
        step = math.sqrt(6 * self.tolerance * variance / n1)
        while True:
            start = max(mean - reach, 0.0)
            span = mean + reach + cap - start
            size = 2 * fft.next_fast_len(max(int(span / step / 2), FEWEST_POINTS), real=True)
            grid = self._grid(start, span, size, cap, whole=True)
            apart = grid.points - mean
            # Mass that is lost, or has wrapped around, moves the mean.
            lost = abs(grid.mass @ apart) / span + abs(grid.mass.sum() - 1)
            if not lost < 10 * NEGLIGIBLE + 1e-14 * n1:
                reach = 2 * reach + cap / 4
            elif not abs(grid.mass @ apart**2 / variance - 1) < 2 * self.tolerance:
                step /= 2
            else:
                return self._refined(start, span, cap, True, grid)

    def _refined(self, start: float, span: float, cap: float, whole: bool, grid: Grid) -> Grid:
        coarse = self._grid(start, span, len(grid.mass) // 2, cap, whole)
        while True:
            used = coarse.edges > (0 if start else span / ZOOM - coarse.step)
            x, slope = coarse.edges[used], coarse.mass[used] / coarse.step
            # The error falls with the square of the step, so a third of the change is left.
            error = np.abs(np.interp(x, grid.edges, grid.cdf) - coarse.cdf[used]) / 3
            if (error <= self.tolerance * np.minimum(x * slope, 1) + NEGLIGIBLE).all():
                return grid
            coarse, grid = grid, self._grid(start, span, 2 * len(grid.mass), cap, whole)

    def _first_grid(self, holds: Callable[[Grid, float], bool]) -> Grid | None:
        """The longest grid for which `holds` is true of the lowest total that it serves."""
        for level in range(DEEPEST + 1):
            if level == len(self._grids):
                span = self._grids[-1].step * len(self._grids[-1].mass) / ZOOM * 1.02
                rough = self._grid(0, span, 2 * FEWEST_POINTS, 2 * span, whole=False)
                self._grids.append(self._refined(0, span, 2 * span, False, rough))
            grid = self._grids[level]
            if grid.start or holds(grid, grid.step * len(grid.mass) / ZOOM):
                return grid
        return None

    def _grid_for(self, x: float) -> Grid:
        grid = self._first_grid(lambda grid, lowest: x >= lowest or grid.cdf[-1] < NEGLIGIBLE)
        return grid or _too_near_zero()

    def _positive_cdf(self, x: float) -> float:
        grid = self._grid_for(x)
        return float(np.interp(x, grid.edges, grid.cdf, left=0))

    def _positive_quantile(self, p: float) -> float:
        grid = self._first_grid(lambda grid, lowest: p >= np.interp(lowest, grid.edges, grid.cdf))
        grid = grid or _too_near_zero()
        return float(np.interp(p, grid.cdf, grid.edges))

    def _positive_limited_mean(self, x: float) -> float:
        return self._grid_for(x).limited_mean(x)


def _too_near_zero() -> Grid:
    raise StopsumError("That is too near zero for a grid. Use the method 'series' or 'simulation'.")


class FourierTotal(LatticeTotal):
    def _compound(self, severity: np.ndarray, first: int, size: int, whole: bool) -> np.ndarray:
        if whole:
            mass = fft.irfft(self.count.generating(fft.rfft(severity, size)), size)
            return np.concatenate([mass[first % size :], mass[: first % size]])
        # Damping keeps the mass beyond a short grid from wrapping around into it.
        damping = np.exp(-TILT * np.arange(size) / (2 * size))
        damped = fft.irfft(self.count.generating(fft.rfft(severity * damping, 2 * size)), 2 * size)
        return damped[:size] / damping


class PanjerTotal(LatticeTotal):
    def __init__(self, count: Count, magnitude: Magnitude, tolerance: float = 1e-4) -> None:
        if count.table:
            raise StopsumError(
                "Panjer's recursion needs a Poisson or negative binomial count. Use 'fft'."
            )
        super().__init__(count, magnitude, tolerance)

    def _compound(self, severity: np.ndarray, first: int, size: int, whole: bool) -> np.ndarray:
        count, last, width = self.count, first + size, len(severity) - 1
        if last * (width + 5000) > MOST_PRODUCTS:
            raise StopsumError("The recursion would take too long here. Use the method 'fft'.")
        odds = count.excess * count.rate
        a, b = odds / (1 + odds), (count.rate - odds) / (1 + odds)
        kernel = np.array([a * severity, b * np.arange(width + 1) * severity])[:, :0:-1]
        kernel = np.ascontiguousarray(kernel / (1 - a * severity[0]))
        # The first mass underflows at a mean of about 750, so the masses carry a separate scale.
        mass, log_scale = np.zeros(width + last), float(count.log_generating(severity[0]))
        mass[width] = 1.0
        for k in range(1, last):
            constant, falling = kernel @ mass[k : k + width]
            mass[width + k] = latest = constant + falling / k
            if latest > 1e200:
                mass[: width + k + 1] /= latest
                log_scale += math.log(latest)
        largest = mass.max()
        mass = mass[width:] / largest * math.exp(log_scale + math.log(largest))
        mass[0] -= 1 - count.any_event
        return mass[first:] / count.any_event
