"""Each unit's log likelihood on the data's own scale, with the unit's effect integrated out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import gammaln, log_expit

from stopsum.core.design import distinct_rows
from stopsum.core.findings import Scoring
from stopsum.core.formula import Formula
from stopsum.sums.build import CountChoice, frequency_spec
from stopsum.sums.data import Observed
from stopsum.sums.formulas import formulas_of
from stopsum.sums.frequency import FrequencySpec
from stopsum.sums.magnitude import Magnitude, MagnitudeSpec
from stopsum.sums.model import PublishedModel, SumsModel
from stopsum.sums.quadrature import gauss_hermite, nodes_needed
from stopsum.sums.schema import SumsStudy

LOG_ROOT_TAU = 0.5 * np.log(2 * np.pi)


@dataclass(frozen=True)
class Events:
    """Sufficient statistics of events whose location is `slope` times their unit's, x.

    Densities are of the log magnitudes.
    """

    family: str
    n: np.ndarray
    total: np.ndarray
    total_log: np.ndarray
    further: np.ndarray
    slope: np.ndarray | float = 1.0

    def constant(self, precision: np.ndarray, log_gamma: np.ndarray) -> np.ndarray:
        """The terms of the log density that do not hold x."""
        n, log_precision = self.n, np.log(precision)
        if self.family == "lognormal":
            return n * (log_precision / 2 - LOG_ROOT_TAU) - precision * self.further / 2
        if self.family == "inverse_gaussian":
            return n * (log_precision / 2 - LOG_ROOT_TAU + precision) - self.total_log / 2
        return precision * (self.total_log + n * log_precision) - n * log_gamma

    def kernel(self, x: np.ndarray, precision: np.ndarray) -> np.ndarray:
        x = self.slope * x
        if self.family == "lognormal":
            return precision * x * (self.total_log - self.n * x / 2)
        if self.family == "inverse_gaussian":
            return (
                self.n * x - precision * (self.total / np.exp(x) + self.further * np.exp(x))
            ) / 2
        return -precision * (self.total * np.exp(-x) + self.n * x)

    def derivatives(self, x: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The kernel's slope and its curvature, which is positive."""
        x = self.slope * x
        if self.family == "lognormal":
            first, second = precision * (self.total_log - self.n * x), precision * self.n
        elif self.family == "inverse_gaussian":
            above, below = precision * self.total / np.exp(x), precision * self.further * np.exp(x)
            first, second = (self.n + above - below) / 2, (above + below) / 2
        else:
            second = precision * self.total * np.exp(-x)
            first = second - precision * self.n
        return self.slope * first, self.slope**2 * second


def magnitude_log_likelihood(magnitude: Magnitude, predictor: np.ndarray) -> np.ndarray:
    """Draws by the units that have events."""
    spec, observed, n = magnitude.spec, magnitude.observed, magnitude.n
    spread_rows, spread = np.unique(magnitude.spread_rows, return_inverse=True)
    precisions = np.exp(-2 * predictor[:, spread_rows])
    precision, log_gamma = precisions[:, spread], gammaln(precisions)[:, spread]
    location = np.zeros_like(precision)
    if spec.kappa:
        location += predictor[:, [magnitude.kappa_row]] * magnitude.count_gap(predictor)
    if spec.by_event(observed):
        pieces = _shifted_events(magnitude, predictor)
    else:
        location += predictor[:, magnitude.bundle_row]
        pieces = [Events(spec.family, n, **magnitude.statistics)]
    if observed.magnitudes is None:  # a total of gamma events is gamma too
        shape, log_total = n * precision, np.log(magnitude.total)
        constant = shape * (log_total + np.log(precision)) - gammaln(shape) - log_total
    else:
        constant = sum(piece.constant(precision, log_gamma) for piece in pieces)
        constant -= np.bincount(magnitude.bundle_unit, magnitude.statistics["total_log"])
    if not spec.unit_sd:
        return constant + sum(piece.kernel(location, precision) for piece in pieces)
    variance = np.exp(2 * predictor[:, magnitude.sd_rows])
    return constant + _integrated(pieces, location, variance, precision)


def _shifted_events(magnitude: Magnitude, predictor: np.ndarray) -> list[Events]:
    """The statistics of the magnitudes once event-level predictors and lags are divided out."""
    family, n, sums = magnitude.spec.family, magnitude.bundle_n, magnitude.statistics
    starts = np.flatnonzero(np.diff(magnitude.bundle_unit, prepend=-1))
    shift = predictor[:, magnitude.bundle_row]
    if magnitude.spec.lagged:
        rho = np.tanh(predictor[:, [magnitude.hierarchy.row("magnitude_lag")]])
        residual = np.roll(sums["total_log"] - shift, 1, axis=1)
        residual[:, starts] = 0
        shift = shift + rho * residual
    total_log, growth = sums["total_log"] - n * shift, np.exp(shift)
    further = sums["further"] * growth
    if family == "lognormal":
        further = sums["further"] - shift * (sums["total_log"] + total_log)
    by_bundle = (n[None], sums["total"] / growth, total_log, further)
    by_unit = [np.add.reduceat(values, starts, axis=1) for values in by_bundle]
    if not magnitude.spec.lagged:
        return [Events(family, *by_unit)]
    first = [values[:, starts] for values in by_bundle]
    later = [whole - part for whole, part in zip(by_unit, first, strict=True)]
    return [Events(family, *first), replace(Events(family, *later), slope=1 - rho)]


def _integrated(
    pieces: list[Events], location: np.ndarray, variance: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """Adaptive Gauss-Hermite quadrature of the kernels over x ~ normal(location, variance)."""
    first = pieces[0]
    evidence = first.n * precision * variance
    x = (evidence * np.log(first.total / first.n) + location) / (evidence + 1)
    for _ in range(50):
        slope, curvature = (location - x) / variance, 1 / variance
        for piece in pieces:
            own = piece.derivatives(x, precision)
            slope, curvature = slope + own[0], curvature + own[1]
        x = x + np.clip(slope / curvature, -1.5, 1.5)
        if np.max(slope**2 / curvature) < 1e-3:
            break
    width = curvature**-0.5

    def height(at: np.ndarray) -> np.ndarray:
        of_events = sum(piece.kernel(at, precision) for piece in pieces)
        return of_events - (at - location) ** 2 / (2 * variance)

    peak, mass = height(x), 1.0
    if first.family != "lognormal":  # whose integrand is normal
        nodes = zip(*gauss_hermite(nodes_needed(1 / curvature.min())), strict=True)
        mass = sum(w * np.exp(height(x + width * z) - peak + z**2 / 2) for z, w in nodes)
    return peak + np.log(mass * width / np.sqrt(variance))


class Pointwise:
    """The log likelihood of some units, among them all that have events."""

    def __init__(self, model: SumsModel, units: np.ndarray) -> None:
        self.model, self.units = model, units
        frequency, n = model.frequency, model.observed.n[units]
        self.filled, self.counted = n > 0, np.isin(units, frequency.counted)
        counted = units[self.counted]
        first, self.pair = distinct_rows(
            [frequency.cell_of[counted], n[self.counted]], len(counted)
        )
        self.pair_unit = counted[first]

    def __call__(self, predictor: np.ndarray) -> dict[str, np.ndarray]:
        model, frequency, n = self.model, self.model.frequency, self.model.observed.n
        counts, magnitudes = np.zeros((2, len(predictor), len(self.units)))
        if frequency.spec.family:
            counts[:, self.counted] = frequency.log_probability(
                n[self.pair_unit],
                frequency.log_mean(predictor, self.pair_unit, n),
                predictor[:, [frequency.dispersion_row]],
            )[:, self.pair]
        if frequency.spec.hurdle:
            log_odds = predictor[:, model.hierarchy.row_of["occurrence"][self.units]]
            counts += log_expit(np.where(self.filled, log_odds, -log_odds))
        magnitudes[:, self.filled] = magnitude_log_likelihood(model.magnitude, predictor)
        if not frequency.spec.family:
            return {"totals": counts + magnitudes}
        return {"counts": counts, "magnitudes": magnitudes}


def scoring(study: SumsStudy, model: SumsModel, is_null: bool = False) -> Scoring:
    """A unit's count and events are one point. Empty units that are alike share a row."""
    observed, data = model.observed, study.data
    units, size = observed.units, len(observed.n)
    columns = [c for formula in formulas_of(study).values() for c in formula.columns if c in units]
    columns += filter(None, [data.exposure])
    if people_repeat := units[data.person].duplicated().any():
        columns.append(data.person)
    alone = np.arange(1, size + 1) * ((observed.n > 0) | bool(study.frequency.autocorrelation))
    first, point = distinct_rows([alone, *(units[c] for c in dict.fromkeys(columns))], size)
    weights = np.bincount(point)

    def on_fewer(kept: np.ndarray) -> SumsModel:
        keep = np.ones(size, bool)
        keep[first[kept < weights]] = False
        keep &= kept[point] > 0
        return _on_units(study, model, keep)

    def null() -> Scoring | None:
        bare = _without_predictors(study, model)
        return scoring(study, bare, is_null=True) if bare else None

    is_direct, is_published = not model.frequency.spec.family, isinstance(model, PublishedModel)
    return Scoring(
        model,
        "unit",
        "total" if is_direct else "count and magnitudes",
        units.iloc[first][list(dict.fromkeys([*data.unit, data.person, *columns]))],
        weights,
        Pointwise(model, first),
        data.person if people_repeat else None,
        on_fewer,
        None if is_null else null,
        # Importance sampling cannot undo the published model's second use of the totals.
        cross_validated=not is_direct and not is_published,
        naming=tuple(data.unit),
    )


def _rebuilt(
    study: SumsStudy,
    model: SumsModel,
    observed: Observed,
    frequency: FrequencySpec,
    magnitude: MagnitudeSpec,
    **options: Any,
) -> SumsModel:
    options |= {"coding": study.coding, "correlated": study.dependence or not frequency.family}
    if isinstance(model, PublishedModel):
        options["three_level"] = model.three_level
    return type(model)(observed, frequency, magnitude, **options)


def _on_units(study: SumsStudy, model: SumsModel, keep: np.ndarray) -> SumsModel:
    whole, frequency = model.observed, model.frequency.spec
    events = keep[whole.unit_of]
    observed = replace(
        whole,
        units=whole.units[keep].reset_index(drop=True),
        magnitudes=None if whole.magnitudes is None else whole.magnitudes[events],
        event_columns=whole.event_columns[events].reset_index(drop=True)
        if whole.has_event_columns
        else whole.event_columns,
    )
    if frequency.previous is not None:
        order = frequency_spec(study, observed, CountChoice(model.frequency.family, False))
        frequency = replace(frequency, previous=order.previous)
    return _rebuilt(study, model, observed, frequency, model.magnitude.spec, priors=study.priors)


def _without_predictors(study: SumsStudy, model: SumsModel) -> SumsModel | None:
    """Exposure and each grouping's intercepts stay. None if nothing else was there."""

    def bare(formula: Formula) -> Formula:
        kept = formula.without(set(formula.predictors) - {study.data.exposure})
        return Formula(groups=dict.fromkeys(formula.groups, ((),))) | Formula(kept.terms)

    parts = model.hierarchy.parts.values()
    if not {c for part in parts for c in part.formula.predictors} - {study.data.exposure}:
        return None
    frequency, magnitude = model.frequency.spec, model.magnitude.spec
    frequency = replace(
        frequency,
        formula=bare(frequency.formula),
        hurdle=frequency.hurdle and bare(frequency.hurdle),
    )
    magnitude = replace(
        magnitude,
        formula=bare(magnitude.formula),
        dispersion=bare(magnitude.dispersion),
        unit_sd=magnitude.unit_sd and bare(magnitude.unit_sd),
    )
    return _rebuilt(study, model, model.observed, frequency, magnitude)
