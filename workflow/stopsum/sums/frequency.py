"""The half of a sums model that says whether a unit has events, and how many."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from stopsum.core.coordinates import Information, selector
from stopsum.core.design import distinct_rows
from stopsum.core.formula import Formula
from stopsum.core.hierarchy import DefaultPrior, Hierarchy, Part
from stopsum.sums import count_families as families
from stopsum.sums.data import Observed
from stopsum.sums.quadrature import stan_mixture, stan_quadrature, widest_near

LAG_PRIOR = DefaultPrior(intercept_scale=0.5)


@dataclass(frozen=True)
class FrequencySpec:
    formula: Formula
    family: str | None  # None models occurrence alone
    hurdle: Formula | None = None
    truncated: bool = False  # the family gives no zeros, as under any hurdle
    previous: np.ndarray | None = None  # for autocorrelation: each unit's previous one, or -1

    def parts(self, observed: Observed) -> list[Part]:
        units, n, offset = observed.units, observed.n, observed.log_exposure(observed.units)
        parts = []
        if self.hurdle:
            location = logit(((n > 0).sum() + 0.5) / (len(n) + 1)) - offset.mean()
            prior = DefaultPrior(location, slope_scale=2.5, group_scale=1.5)
            parts.append(Part("occurrence", units, self.hurdle, prior, offset))
        if self.family:
            prior = DefaultPrior(np.log(n.sum() / np.exp(offset).sum()))
            parts.append(Part("frequency", units, self.formula, prior, offset))
        own: dict[str, Any] = {"owner": "frequency"}
        if self.family not in (None, "poisson"):
            prior = DefaultPrior(0.0 if self.family == "com_poisson" else np.log(0.5), 1.25)
            label = "log(dispersion)"
            parts.append(
                Part("count_dispersion", prior=prior, label=label, is_log_scale=True, **own)
            )
        if self.previous is not None:
            parts.append(Part("count_lag", prior=LAG_PRIOR, label="atanh(autocorrelation)", **own))
        return parts


class Frequency:
    def __init__(self, spec: FrequencySpec, observed: Observed, hierarchy: Hierarchy) -> None:
        self.spec, self.n, self.hierarchy = spec, observed.n, hierarchy
        self.family = spec.family or "poisson"
        self.rows = hierarchy.row_of.get("frequency", np.full(len(self.n), hierarchy.zero_row))
        self.dispersion_row = hierarchy.row_or_zero("count_dispersion")
        self.counted = np.flatnonzero(((self.n > 0) | (not spec.truncated)) & bool(spec.family))
        # Units with the same mean are one cell, and those with the same count too are one pair.
        keys = [self.rows[self.counted]]
        if spec.previous is not None:
            previous = spec.previous[self.counted]
            keys += [previous >= 0, self.rows[previous], self.n[previous]]
        first, cell = distinct_rows(keys, len(self.counted))
        self.cell_unit = self.counted[first]
        self.cell_of = np.zeros(len(self.n), int)
        self.cell_of[self.counted] = cell
        first, pair = distinct_rows([cell, self.n[self.counted]], len(cell))
        self.pair_unit, self.pair_units = self.counted[first], np.bincount(pair)

    def log_mean(self, predictor: np.ndarray, units: np.ndarray, n: np.ndarray) -> np.ndarray:
        """Of some units, for one predictor or for draws of it, given the earlier counts in n."""
        log_mean = predictor[..., self.rows[units]]
        if self.spec.previous is None:
            return log_mean
        previous = self.spec.previous[units]
        residual = np.log1p(n[previous]) - np.logaddexp(0, predictor[..., self.rows[previous]])
        rho = np.tanh(predictor[..., [self.hierarchy.row("count_lag")]])
        return log_mean + rho * residual * (previous >= 0)

    def log_probability(
        self, n: np.ndarray, log_mean: np.ndarray, log_dispersion: families.Values
    ) -> np.ndarray:
        """Of counts that have passed any hurdle."""
        log_pmf = families.log_pmf(self.family, n, log_mean, log_dispersion)
        if self.spec.truncated:
            return log_pmf - families.log_positive(self.family, log_mean, log_dispersion)
        return log_pmf

    def _hurdles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if not self.spec.hurdle:
            return np.empty(0, int), np.empty(0), np.empty(0)
        rows, which = np.unique(self.hierarchy.row_of["occurrence"], return_inverse=True)
        return rows, np.bincount(which), np.bincount(which, self.n > 0)

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        n, cell = self.n[self.counted], self.cell_of[self.counted]
        sizes, size_units = np.unique(n, return_counts=True)
        hurdle_row, hurdle_units, hurdle_passed = self._hurdles()
        lagged = self.spec.previous is not None
        previous = (
            np.empty(0, int) if self.spec.previous is None else self.spec.previous[self.cell_unit]
        )
        return self._pairs(predictor) | {
            "count_family": families.STAN_CODES[self.spec.family],
            "truncated": int(self.spec.truncated),
            "n_cells": len(self.cell_unit),
            "cell_row": self.rows[self.cell_unit] + 1,
            "cell_units": np.bincount(cell),
            "cell_events": np.bincount(cell, n),
            "count_dispersion_row": self.dispersion_row + 1,
            "n_sizes": len(sizes),
            "size_count": sizes,
            "size_units": size_units,
            "count_lag_row": self.hierarchy.row("count_lag") + 1 if lagged else 0,
            "previous_row": self.rows[previous] + 1,
            "previous_log_count": np.log1p(self.n[previous]),
            "has_previous": (previous >= 0).astype(float),
            "n_hurdles": len(hurdle_row),
            "hurdle_row": hurdle_row + 1,
            "hurdle_units": hurdle_units,
            "hurdle_passed": hurdle_passed,
        }

    def _pairs(self, predictor: np.ndarray | None) -> dict[str, Any]:
        units, count, weight = np.empty(0, int), np.empty(0), np.empty(0)
        integral = stan_quadrature("count")
        if self.family == "poisson_lognormal":
            zeros = self.cell_unit if self.spec.truncated else units
            units = np.r_[zeros, self.pair_unit]
            count = np.r_[0 * zeros, self.n[self.pair_unit]]
            weight, widest, rarest = np.r_[0 * zeros, self.pair_units], 1.0, 1.0
            if predictor is not None:
                variance = np.exp(2 * predictor[self.dispersion_row])
                centre = self.log_mean(predictor, units, self.n) - variance / 2
                widest = widest_near(count, centre, variance, self.n)
                if self.spec.truncated:  # 1 - P(0) magnifies an error in P(0)
                    rarest = -np.expm1(-np.exp(centre.min())) / 2
            integral = stan_mixture("count", widest, rarest)
        return integral | {
            "n_pairs": len(units),
            "pair_cell": self.cell_of[units] + 1,
            "pair_count": count,
            "pair_units": weight,
        }

    def information(self, predictor: np.ndarray) -> Information:
        size = self.hierarchy.n_rows
        rows, units, _ = self._hurdles()
        chance = expit(predictor[rows])
        found = [(selector(rows, size), units * chance * (1 - chance))]
        if not self.spec.family:
            return found
        step = 0.01
        around = step * np.array([[0, 1, -1, 0, 0], [0, 0, 0, 1, -1]])[..., None]
        values = self.pair_units * self.log_probability(
            self.n[self.pair_unit],
            self.log_mean(predictor, self.pair_unit, self.n) + around[0],
            predictor[self.dispersion_row] + around[1],
        )
        of_mean, of_dispersion = (2 * values[0] - values[1::2] - values[2::2]) / step**2
        found.append((selector(self.rows[self.pair_unit], size), np.maximum(of_mean, 0)))
        found.append((selector(np.r_[self.dispersion_row], size), np.r_[abs(of_dispersion.sum())]))
        if self.spec.previous is not None:
            found.append((selector(self.hierarchy.row_of["count_lag"], size), np.r_[len(self.n)]))
        return found

    def simulate(
        self, predictor: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Every unit's count, and the log mean that it was drawn with."""
        size = len(self.n)
        n, log_mean, passed = np.zeros(size, int), np.zeros(size), np.ones(size, bool)
        if self.spec.hurdle:
            passed = rng.random(size) < expit(predictor[self.hierarchy.row_of["occurrence"]])
        if not self.spec.family:
            return passed.astype(int), log_mean
        draw = families.draw_positive_counts if self.spec.truncated else families.draw_counts
        previous = np.full(size, -1) if self.spec.previous is None else self.spec.previous
        units = np.flatnonzero(previous < 0)
        while len(units):
            log_mean[units] = self.log_mean(predictor, units, n)
            drawn = units[passed[units]]
            n[drawn] = draw(self.family, log_mean[drawn], predictor[self.dispersion_row], rng)
            units = np.flatnonzero(np.isin(previous, units))
        return n, log_mean
