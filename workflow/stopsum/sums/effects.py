"""Effects on frequency, magnitude and total, from expected values computed per draw."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import log_expit

from stopsum.core.contrasts import Comparison, compare, comparisons, merged
from stopsum.sums.count_moments import CountMoments
from stopsum.sums.formulas import formulas_of
from stopsum.sums.magnitude_families import log_moment
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import SumsStudy

MAX_ROWS = 300  # distinct rows to average over; more are thinned systematically
EXACT_ROWS = 30_000
BORROWED_EVENTS = 8
LAGS = 40


class Expected:
    """A typical participant's expected values: group effects and any lagged count residual at 0."""

    def __init__(self, model: SumsModel, coefficients: np.ndarray) -> None:
        self.model, self.coefficients = model, coefficients
        self.kappa = self.number("kappa")
        family = model.frequency.spec.family
        self.moments = family and CountMoments(
            family, self.number("count_dispersion")[:, 0], self.kappa[:, 0]
        )

    def number(self, part: str) -> np.ndarray:
        """The draws of a part that is one number, as a column. A part that is absent is zero."""
        at = self.model.hierarchy.coefficients.get(part)
        return np.zeros((len(self.coefficients), 1)) if at is None else self.coefficients[:, at]

    def linear(self, part: str, frame: pd.DataFrame) -> np.ndarray:
        hierarchy = self.model.hierarchy
        if part not in hierarchy.parts or not hierarchy.parts[part].formula.fixed_columns:
            return self.number(part)
        return hierarchy.typical(part, frame, self.coefficients)

    def by_row(self, frame: pd.DataFrame) -> list[np.ndarray]:
        """Logs of P(any event), and of the expected count and total given one: draws by rows."""
        frequency, magnitude = self.model.frequency.spec, self.model.magnitude.spec
        offset = self.model.observed.log_exposure(frame)
        spread = np.exp(self.linear("dispersion", frame))
        total = self.linear("magnitude", frame) + log_moment(magnitude.family, spread)
        if magnitude.unit_sd:
            total = total + np.exp(2 * self.linear("unit_sd", frame)) / 2
        occurs = count = np.zeros((1, len(frame)))
        if self.moments:
            log_mean = self.linear("frequency", frame) + offset
            positive, count, power = self.moments(log_mean)
            total = total + power
            if magnitude.kappa:
                total -= self.kappa * np.log1p(np.exp(log_mean))
            if not frequency.truncated:
                occurs = positive
        if frequency.hurdle:
            occurs = log_expit(self.linear("occurrence", frame) + offset)
        if magnitude.lagged:
            total = total + self._log_lag_gain(spread, np.exp(count))
        return list(np.broadcast_arrays(occurs, count, total))

    def _log_lag_gain(self, spread: np.ndarray, n: np.ndarray) -> np.ndarray:
        """An event inherits noise^(rho^k) from the one k before it: the mean over n events."""
        rho, family = np.tanh(self.number("magnitude_lag")), self.model.magnitude.spec.family
        gain, summed = np.ones_like(spread), np.zeros_like(n)
        for k in range(LAGS):
            summed += gain * np.clip(n - k, 0, 1)
            gain = gain * np.exp(log_moment(family, spread, rho ** (k + 1)))
        return np.log((summed + gain * np.maximum(n - LAGS, 0)) / n)

    def averaged(self, frame: pd.DataFrame, weights: np.ndarray) -> dict[str, np.ndarray]:
        log_occurs, log_count, log_total = self.by_row(frame)
        occurs = np.log(np.exp(log_occurs) @ weights)
        count = np.log(np.exp(log_occurs + log_count) @ weights)
        total = np.log(np.exp(log_occurs + log_total) @ weights)
        frequency, values = self.model.frequency.spec, {"total": total}
        if frequency.family:
            values = {"frequency": count, "magnitude": total - count} | values
        if frequency.family and frequency.hurdle:
            values |= {"occurrence": occurs, "count": count - occurs}
        if not self.model.observed.n.all():
            values["total_nonempty"] = total - occurs
        return values


def study_rows(study: SumsStudy, model: SumsModel) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows that effects average over: units, or their events with each unit weighing the same.

    A unit without events borrows the event-level predictors of evenly spaced events.
    """
    observed = model.observed
    frame, weights = observed.units, np.ones(len(observed.n))
    if observed.has_event_columns:
        empty = np.flatnonzero(observed.n == 0)
        unit = np.r_[observed.unit_of, np.tile(empty, BORROWED_EVENTS)]
        ranked = observed.event_columns.sort_values(list(observed.event_columns)).index.to_numpy()
        borrowed = len(empty) * BORROWED_EVENTS
        spaced = ((np.arange(borrowed) + 0.5) * len(ranked) / max(borrowed, 1)).astype(int)
        frame = observed.event_frame(unit, np.r_[np.arange(len(ranked)), ranked[spaced]])
        weights = 1 / np.where(observed.n, observed.n, BORROWED_EVENTS)[unit]
    columns = [c for formula in formulas_of(study).values() for c in formula.fixed_columns]
    columns += filter(None, [study.data.exposure])
    return merged(frame[[c for c in dict.fromkeys(columns) if c in frame]], weights)


def effect_draws(
    study: SumsStudy, model: SumsModel, coefficients: np.ndarray
) -> dict[tuple[str, str], np.ndarray]:
    """The draws of each part and term."""
    frame, weights = study_rows(study, model)
    wanted = study_comparisons(study, frame, weights)
    expected = Expected(model, coefficients)
    if len(frame) <= MAX_ROWS:
        return compare(wanted, frame, weights, expected.averaged)
    # All draws see a small sample of the rows. Its error is nearly linear in the coefficients,
    # so a few draws on a far larger sample show how to remove it.
    log_occurs, _, log_total = Expected(model, coefficients.mean(axis=0)[None]).by_row(frame)
    total = np.exp(log_occurs + log_total)[0]
    draws = compare(wanted, *thinned_rows(frame, weights, total), expected.averaged)
    few = np.arange(len(coefficients))[:: max(len(coefficients) // (3 * coefficients.shape[1]), 1)]
    if len(frame) > EXACT_ROWS:
        frame, weights = thinned_rows(frame, weights, total, EXACT_ROWS)
    exact = compare(wanted, frame, weights, Expected(model, coefficients[few]).averaged)
    errors = np.transpose([exact[name] - draws[name][few] for name in draws])
    basis = np.c_[np.ones(len(coefficients)), coefficients - coefficients.mean(axis=0)]
    corrections = basis @ np.linalg.lstsq(basis[few], errors)[0]
    return {name: draws[name] + corrections[:, at] for at, name in enumerate(draws)}


def study_comparisons(
    study: SumsStudy, frame: pd.DataFrame, weights: np.ndarray
) -> list[Comparison]:
    """The direct model cannot see event-level predictors, and gets no rows for them."""
    formulas = list(formulas_of(study).values())
    unseen = {c for formula in formulas for c in formula.fixed_columns if c not in frame}
    named = {k: c for k, c in study.contrasts.items() if not unseen & {*c.of, *c.against}}
    intercept, *others = comparisons([f.without(unseen) for f in formulas], frame, weights, named)
    if study.data.exposure:
        setting = dict(intercept.settings[0][1]) | {study.data.exposure: 1.0}
        intercept = replace(intercept, settings=((1.0, tuple(setting.items())),))
    return [intercept, *others]


def thinned_rows(
    frame: pd.DataFrame, weights: np.ndarray, total: np.ndarray, size: int = MAX_ROWS
) -> tuple[pd.DataFrame, np.ndarray]:
    """A systematic sample, in order of expected total, that favours rows which add much to it."""
    chance = weights * (1 + total / (weights @ total)) / 2
    order = np.argsort(total, kind="stable")
    marks = (np.arange(size) + 0.5) / size
    picked = order[np.searchsorted(chance[order].cumsum(), marks)]
    return merged(frame.iloc[picked], (weights / chance)[picked])
