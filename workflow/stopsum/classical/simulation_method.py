"""Smithson and Shou's simulation method (section 2.1), for studies with one unit a person."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import gammaln, ndtri

from stopsum.classical import regressions
from stopsum.classical.noise import draw_noise_sums
from stopsum.classical.regressions import Fits, Sums
from stopsum.classical.terms import term_weights
from stopsum.core.design import Design, distinct_rows
from stopsum.core.seeds import study_rng
from stopsum.core.wording import tails
from stopsum.errors import StopsumError
from stopsum.sums import count_families
from stopsum.sums.build import build_model, magnitude_spec
from stopsum.sums.data import Observed
from stopsum.sums.formulas import formulas_of
from stopsum.sums.quadrature import log_normal_mixture
from stopsum.sums.schema import SumsStudy

RUNS = 10_000
FAMILIES = ("gamma", "lognormal", "exponential")
UNITS_AT_ONCE = 250_000
# Units and events: beyond the first pair the method must be asked for.
UNASKED, LARGEST = (500, 30_000), (50_000, 2_000_000)
STATISTICS = ("mean", "SD", "lower quartile", "median", "upper quartile")


@dataclass(frozen=True)
class Simulation:
    family: str
    regression: str  # of the totals
    effects: pd.DataFrame
    draws: dict[str, np.ndarray]  # of each term's effect on totals, in the runs that were fitted
    totals: pd.DataFrame  # observed against simulated
    failed: int


def why_not(study: SumsStudy, observed: Observed) -> str | None:
    """Why the method is not run, if it is not."""
    grouped = any(formula.groups for formula in formulas_of(study).values())
    if grouped or not observed.units[study.data.person].is_unique:
        return "it needs one unit a person and no group terms"
    if observed.magnitudes is None:
        return "it needs the events"
    if observed.has_event_columns:
        return "it takes no event-level predictors"
    if not set(study.magnitude.family) & set(FAMILIES):
        return "it needs gamma, exponential or lognormal magnitudes"
    units, events = LARGEST if study.simulation else UNASKED
    if len(observed.n) > units or observed.n.sum() > events:
        more = "" if study.simulation else ", unless the study file says 'simulation: true'"
        return f"it takes up to {units:,} units and {events:,} events{more}"
    return None


def _maximise(log_likelihood: Callable[..., float], start: Fits, others: list[float]) -> tuple:
    """The coefficients, their covariance, and further parameters, all on the real line."""
    root, size = np.linalg.cholesky(start.covariance[0]), start.coefficients.shape[1]

    def loss(point: np.ndarray) -> float:
        return -log_likelihood(start.coefficients[0] + root @ point[:size], *point[size:])

    bounds = [(None, None)] * size + [(-9, 5)] * len(others)
    first = np.r_[np.zeros(size), np.clip(others, -4, 4)]
    best = minimize(loss, first, method="L-BFGS-B", jac="3-point", bounds=bounds, tol=1e-12).x
    steps = 0.05 * np.eye(len(best))[:size]
    curvature = [
        [
            loss(best + a + b) - loss(best + a - b) - loss(best - a + b) + loss(best - a - b)
            for a in steps
        ]
        for b in steps
    ]
    covariance = root @ regressions.inverse(np.array(curvature) / 0.1**2) @ root.T
    return (start.coefficients + root @ best[:size]), covariance[None], np.exp(best[size:])


def _log_dispersion(excess: float) -> float:
    """In the coding of count_families, whose shape is 10,000 at most."""
    return float(np.log(max(np.sqrt(excess) - 0.01, 1e-9)))


def fit_counts(
    x: np.ndarray, n: np.ndarray, offset: np.ndarray, family: str, truncated: bool
) -> Fits:
    statistics = x, np.ones((1, len(n))), n[None].astype(float)
    if family == "poisson":
        fits = regressions.poisson(*statistics, offset)
    else:
        fits = regressions.negative_binomial(*statistics, np.bincount(n)[None], offset)
    if not truncated or np.isnan(fits.coefficients).any():
        return fits

    def log_likelihood(coefficients: np.ndarray, log_dispersion: float = 0.0) -> float:
        at = (x @ coefficients + offset, log_dispersion)
        positive = count_families.log_positive(family, *at)
        return float((count_families.log_pmf(family, n, *at) - positive).sum())

    start = [] if family == "poisson" else [_log_dispersion(fits.dispersion[0])]
    coefficients, covariance, spread = _maximise(log_likelihood, fits, start)
    return Fits(coefficients, covariance, (spread + 0.01) ** 2 if start else fits.dispersion)


def fit_magnitudes(
    x: np.ndarray, n: np.ndarray, z: np.ndarray, family: str, unit_effect: bool
) -> Fits:
    """`x` and `n` are of the units that have events, and `z` is in their order."""
    unit = np.arange(len(n)).repeat(n)

    def summed(values: np.ndarray) -> Sums:
        return Sums(*(np.bincount(unit, values**power)[None] for power in range(3)))

    logs, raw = summed(np.log(z)), summed(z)
    if family == "lognormal" and not unit_effect:
        return regressions.linear(x, logs)
    if not unit_effect:
        fits = regressions.gamma(x, raw)
        if family == "gamma":
            return fits
        return Fits(fits.coefficients, fits.covariance / fits.dispersion, np.ones(1))
    within = logs.squares_about(logs.first / n).sum(axis=1)
    on_logs = regressions.random_intercept(x, n, Sums.of_each(logs.first / n), within)
    if family == "lognormal" or np.isnan(on_logs.coefficients).any():
        return on_logs

    def log_likelihood(coefficients: np.ndarray, log_sd: float, log_shape: float = 0.0) -> float:
        shape = np.exp(log_shape)
        away = np.log(shape * raw.first[0]) - x @ coefficients
        mixed = log_normal_mixture(n * shape, away, np.asarray(np.exp(2 * log_sd)))
        plain = shape * (logs.first[0] - n * np.log(raw.first[0])) - n * gammaln(shape)
        return float((mixed + plain).sum())

    means = regressions.linear(x, Sums.of_each(np.log(raw.first / n)))
    start = [np.log(means.dispersion[0] + 1e-9) / 2]
    start += [-np.log(on_logs.dispersion[0])] * (family == "gamma")
    near = replace(on_logs, coefficients=means.coefficients)
    coefficients, covariance, (sd, *shape) = _maximise(log_likelihood, near, start)
    return Fits(coefficients, covariance, 1 / np.array(shape or [1.0]), np.array([sd**2]))


def _statistics(totals: np.ndarray) -> np.ndarray:
    quartiles = np.quantile(totals, [0.25, 0.5, 0.75], axis=1)
    return np.array([totals.mean(axis=1), totals.std(axis=1, ddof=1), *quartiles])


def simulation_method(
    study: SumsStudy, observed: Observed, family: str, runs: int = RUNS
) -> Simulation:
    units, n, formulas = observed.units, observed.n, formulas_of(study)
    designs = {
        part: Design(formulas[part].terms, units, study.coding)
        for part in ("frequency", "magnitude")
    }
    designs["total"] = build_model(study, observed, "direct").hierarchy.designs["magnitude"]
    x = {part: design.matrix(units) for part, design in designs.items()}
    count_family = "poisson" if study.frequency.family == "poisson" else "negative_binomial"
    truncated, offset = study.data.units is None, observed.log_exposure(units)
    unit_effect = magnitude_spec(study, observed, family).unit_sd is not None
    assert observed.magnitudes is not None
    counts = fit_counts(x["frequency"], n, offset, count_family, truncated)
    sizes = fit_magnitudes(
        x["magnitude"][n > 0], n[n > 0], observed.magnitudes, family, unit_effect
    )
    fits = {"frequency": counts, "magnitude": sizes}
    for part, fit in fits.items():
        if not np.isfinite(fit.covariance).all():
            raise StopsumError(f"the {part} model has no maximum-likelihood fit to these data")

    log_mean = x["frequency"] @ counts.coefficients[0] + offset
    location = x["magnitude"] @ sizes.coefficients[0]
    unit_sd = 0.0 if sizes.unit_variance is None else np.sqrt(sizes.unit_variance[0])
    draw = count_families.draw_positive_counts if truncated else count_families.draw_counts
    regression = "lognormal" if family == "lognormal" and n.all() else "gamma"
    first, row = distinct_rows(list(x["total"].T), len(n))
    order = np.argsort(row, kind="stable")
    starts = np.searchsorted(row[order], np.arange(len(first)))
    rng, coefficients, statistics = study_rng(study.seed, "simulation method", family), [], []
    for done in range(0, runs, at_once := max(UNITS_AT_ONCE // len(n), 1)):
        sets = min(at_once, runs - done)
        drawn = draw(
            count_family, np.tile(log_mean[order], sets), _log_dispersion(counts.dispersion[0]), rng
        ).reshape(sets, -1)
        totals, filled = np.zeros(drawn.shape), drawn > 0
        totals[filled] = draw_noise_sums(family, drawn[filled], np.sqrt(sizes.dispersion[0]), rng)
        totals *= np.exp(rng.normal(location[order], unit_sd, drawn.shape))
        statistics.append(_statistics(totals))
        # The gamma's estimating equations take zeros as they are, and so estimate the mean.
        weight, y, regress = np.ones(drawn.shape), totals, regressions.gamma
        if regression == "lognormal":
            weight, y, regress = 1.0 * filled, np.log(totals + ~filled), regressions.linear  # type: ignore[assignment]
        by_row = Sums(*(np.add.reduceat(values, starts, axis=1) for values in (weight, y, y**2)))
        coefficients.append(regress(x["total"][first], by_row).coefficients)

    every = np.vstack(coefficients)
    fitted = every[np.isfinite(every).all(axis=1)]
    if len(fitted) < runs / 2:
        raise StopsumError("most simulated sets of totals had no maximum-likelihood fit")
    draws = {t: fitted @ c for t, c in term_weights(study, units, designs["total"]).items()}
    ends = tails(study.interval)
    rows = []
    for part, fit in fits.items():
        for term, c in term_weights(study, units, designs[part]).items():
            mean, sd = fit.coefficients[0] @ c, np.sqrt(c @ fit.covariance[0] @ c)
            rows.append([part, term, mean, sd, *(mean + sd * ndtri(ends)), mean, 0.0])
    for term, values in draws.items():
        mean, sd = values.mean(), values.std()
        skewness = ((values - mean) ** 3).mean() / sd**3 if sd else 0.0
        rows.append(
            ["total", term, mean, sd, *np.quantile(values, ends), np.median(values), skewness]
        )
    columns = ["part", "term", "mean", "sd", "lower", "upper", "median", "skewness"]
    simulated = np.hstack(statistics)
    lower, upper = np.quantile(simulated, ends, axis=1)
    beside = pd.DataFrame(
        {
            "statistic": STATISTICS,
            "observed": _statistics(observed.total[None])[:, 0],
            "simulated": simulated.mean(axis=1),
            "lower": lower,
            "upper": upper,
        }
    )
    effects = pd.DataFrame(rows, columns=columns)
    return Simulation(family, regression, effects, draws, beside, runs - len(fitted))
