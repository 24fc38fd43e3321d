"""The half of a sums model that says how large the events are."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from stopsum.core.coordinates import Information, selector
from stopsum.core.design import distinct_rows
from stopsum.core.formula import Formula
from stopsum.core.hierarchy import DefaultPrior, Hierarchy, Part
from stopsum.sums import magnitude_families as families
from stopsum.sums.data import Observed
from stopsum.sums.frequency import LAG_PRIOR, Frequency
from stopsum.sums.quadrature import nodes_needed, stan_mixture, stan_quadrature, widest_near

LAPLACE_UP_TO = 0.1  # the width2 to which Stan's corrected Laplace step needs no nodes


@dataclass(frozen=True)
class MagnitudeSpec:
    formula: Formula
    family: str
    dispersion: Formula = field(default_factory=Formula)
    unit_sd: Formula | None = None  # None leaves the unit effect out
    kappa: bool = False
    lagged: bool = False

    def by_event(self, observed: Observed) -> bool:
        return self.lagged or observed.has_event_columns

    def parts(self, observed: Observed) -> list[Part]:
        filled = observed.n > 0
        frame = units = observed.units[filled]
        if observed.has_event_columns:
            frame = observed.event_frame(observed.unit_of, np.arange(observed.n.sum()))
        location = np.log(observed.total[filled] / observed.n[filled]).mean()
        parts = [Part("magnitude", frame, self.formula, DefaultPrior(location))]
        own: dict[str, Any] = {"owner": "magnitude"}
        scales = [
            ("dispersion", None if self.family == "exponential" else self.dispersion, 0.6),
            ("unit_sd", self.unit_sd, 0.25),
        ]
        for name, formula, typical in scales:
            if formula:
                prior = DefaultPrior(np.log(typical), 1.25, slope_scale=0.75, group_scale=0.5)
                label = f"log({name})"
                parts.append(
                    Part(name, units, formula, prior, label=label, is_log_scale=True, **own)
                )
        if self.kappa:
            parts.append(Part("kappa", prior=DefaultPrior(intercept_scale=1), label="kappa", **own))
        if self.lagged:
            label = "atanh(autocorrelation)"
            parts.append(Part("magnitude_lag", prior=LAG_PRIOR, label=label, **own))
        return parts


class Magnitude:
    """Arrays here are over the units that have events."""

    def __init__(
        self, spec: MagnitudeSpec, observed: Observed, hierarchy: Hierarchy, frequency: Frequency
    ) -> None:
        self.spec, self.observed, self.hierarchy = spec, observed, hierarchy
        self.frequency = frequency
        self.units = np.flatnonzero(observed.n)
        self.n, self.total = observed.n[self.units], observed.total[self.units]
        unset = np.full(len(self.n), hierarchy.zero_row)
        self.spread_rows = hierarchy.row_of.get("dispersion", unset)
        self.sd_rows = hierarchy.row_of.get("unit_sd", unset[:0])
        self.kappa_row = hierarchy.row_or_zero("kappa")

        # A bundle is a unit's events on one row of the design.
        rows = hierarchy.row_of["magnitude"]
        self.bundle_row, self.bundle_unit, self.bundle_n = rows, np.arange(len(self.n)), self.n
        if spec.by_event(observed):
            unit = self.bundle_unit.repeat(self.n)
            rows = rows if observed.has_event_columns else rows[unit]
            keys = [np.arange(len(unit))] if spec.lagged else [unit, rows]
            first, bundle = distinct_rows(keys, len(unit))
            self.bundle_row, self.bundle_unit = rows[first], unit[first]
            self.bundle_n, self._bundle_of = np.bincount(bundle), bundle
        elif observed.magnitudes is not None:
            self._bundle_of = self.bundle_unit.repeat(self.n)

    @cached_property
    def statistics(self) -> dict[str, np.ndarray]:
        """Each bundle's sufficient statistics."""
        z = self.observed.magnitudes
        if z is None:
            total_log = self.n * np.log(self.total)
            return {"total": self.total, "total_log": total_log, "further": 0 * self.total}
        further = families.further_statistic(self.spec.family, z)
        summed = {"total": z, "total_log": np.log(z), "further": further}
        return {name: np.bincount(self._bundle_of, values) for name, values in summed.items()}

    @cached_property
    def _unit_mean(self) -> sparse.csr_array:
        """From the predictor to its mean over each unit's events."""
        share = self.bundle_n / self.n[self.bundle_unit]
        shape = (len(self.n), self.hierarchy.n_rows)
        return sparse.csr_array((share, (self.bundle_unit, self.bundle_row)), shape=shape)

    def count_gap(self, predictor: np.ndarray) -> np.ndarray:
        """What kappa multiplies: log n - log(1 + m)."""
        log_mean = self.frequency.log_mean(predictor, self.units, self.observed.n)
        return np.log(self.n) - np.logaddexp(0, log_mean)

    def location(self, predictor: np.ndarray) -> np.ndarray:
        """Each unit's log magnitude before its own effect, averaged over its events."""
        return self._unit_mean @ predictor + predictor[self.kappa_row] * self.count_gap(predictor)

    def _integral(self, predictor: np.ndarray | None) -> dict[str, object]:
        """How Stan integrates the unit effect out. The lognormal's integrand is normal."""
        spec, widest = self.spec, 1.0
        if not spec.unit_sd or spec.family == "lognormal":
            return stan_quadrature("unit")
        if predictor is not None:
            precision = np.exp(-2 * predictor[self.spread_rows])
            away = np.log(precision * self.total) - self.location(predictor)
            variance = np.exp(2 * predictor[self.sd_rows])
            widest = widest_near(self.n * precision, away, variance, self.n)
        if spec.family != "inverse_gaussian" and not spec.lagged:
            return stan_mixture("unit", widest)
        if predictor is None:
            return stan_quadrature("unit")
        # Later events follow the unit's effect at 1 - rho times the pace.
        rho = np.tanh(predictor[self.hierarchy.row_or_zero("magnitude_lag")])
        widest *= max(1 - rho, 1) ** 2
        return stan_quadrature("unit", nodes_needed(widest) if widest > LAPLACE_UP_TO else 0)

    def _merged(self) -> tuple[np.ndarray, np.ndarray]:
        """With no effects of their own, units that are alike need only their summed statistics."""
        if self.spec.unit_sd or self.spec.by_event(self.observed):
            return (np.arange(len(self.n)),) * 2
        keys = [self.bundle_row, self.spread_rows]
        keys += [self.frequency.cell_of[self.units], self.n] * self.spec.kappa
        return distinct_rows(keys, len(self.n))

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        return self._fixed_data | self._integral(predictor)

    @cached_property
    def _fixed_data(self) -> dict[str, Any]:
        spread_rows, spread = np.unique(self.spread_rows, return_inverse=True)
        sd_rows, sd = np.unique(self.sd_rows, return_inverse=True)
        first, merged = self._merged()
        linked = first if self.spec.kappa else first[:0]
        data = {
            "magnitude_family": families.STAN_CODES[self.spec.family],
            "n_units": len(first),
            "unit_events": np.bincount(merged, self.n),
            "n_spreads": len(spread_rows),
            "spread_row": spread_rows + 1,
            "unit_spread": spread[first] + 1,
            "spread_events": np.bincount(spread, self.n),
            "n_unit_sds": len(sd_rows),
            "unit_sd_row": sd_rows + 1,
            "unit_sd": sd + 1,
            "dependence_row": self.kappa_row + 1 if self.spec.kappa else 0,
            "unit_cell": self.frequency.cell_of[self.units[linked]] + 1,
            "log_events": np.log(self.n[linked]),
        }
        if self.spec.by_event(self.observed):
            return data | self._bundle_data()
        summed = np.arange(len(self.n) if self.observed.magnitudes is None else 0)
        sums, kind = distinct_rows([self.n[summed], spread[summed]], len(summed))
        return (
            data
            | {name: np.bincount(merged, values) for name, values in self.statistics.items()}
            | {
                "unit_row": self.bundle_row[first] + 1,
                "n_sums": len(sums),
                "sum_events": self.n[sums],
                "sum_spread": spread[sums] + 1,
                "sum_units": np.bincount(kind),
            }
        )

    def _bundle_data(self) -> dict[str, Any]:
        return {f"bundle_{name}": values for name, values in self.statistics.items()} | {
            "n_bundles": len(self.bundle_row),
            "bundle_row": self.bundle_row + 1,
            "bundle_events": self.bundle_n,
            "unit_starts": np.r_[0, np.bincount(self.bundle_unit).cumsum()] + 1,
            "magnitude_lag_row": self.hierarchy.row("magnitude_lag") + 1 if self.spec.lagged else 0,
        }

    def information(self, predictor: np.ndarray) -> Information:
        """As if the log magnitudes were normal."""
        size, n = self.hierarchy.n_rows, self.n
        precision = np.exp(-2 * predictor[self.spread_rows])
        variance = np.exp(2 * predictor[self.sd_rows]) if self.spec.unit_sd else 0.0
        rho = np.tanh(predictor[self.hierarchy.row_or_zero("magnitude_lag")])
        weight = 1 / (variance + 1 / (precision * (1 + (n - 1) * (1 - rho) ** 2)))
        location = self._unit_mean
        if self.spec.kappa:
            rows = self.frequency.rows[self.units]
            by_rate = selector(rows, size, -predictor[self.kappa_row] * expit(predictor[rows]))
            by_kappa = selector(np.full(len(n), self.kappa_row), size, self.count_gap(predictor))
            location = location + by_rate + by_kappa
        within = 0 if self.observed.magnitudes is None else n - 1
        between_share = variance * weight
        found = [
            (location, weight),
            (selector(self.spread_rows, size), 2 * (within + (1 - between_share) ** 2)),
        ]
        if self.spec.unit_sd:
            found.append((selector(self.sd_rows, size), 2 * between_share**2))
        if self.observed.has_event_columns:
            of_bundles = precision[self.bundle_unit] * self.bundle_n
            found += [
                (selector(self.bundle_row, size), of_bundles),
                (self._unit_mean, -precision * n),
            ]
        if self.spec.lagged:
            found.append((selector(self.hierarchy.row_of["magnitude_lag"], size), np.r_[n.sum()]))
        return found


NO_MAGNITUDES: dict[str, Any] = (
    stan_quadrature("unit")
    | dict.fromkeys(["n_units", "n_spreads", "n_unit_sds", "dependence_row", "n_sums"], 0)
    | {"magnitude_family": 1}
)
