"""Simulating and fitting the two-group studies of one batch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import nbdtr, ndtri, stdtrit

from stopsum.classical import regressions
from stopsum.classical.paper_power import cells
from stopsum.classical.regressions import Fits, Sums
from stopsum.classical.tally import tally
from stopsum.core.files import write_json
from stopsum.core.seeds import study_rng

GROUPS = np.array([[1.0, 0.0], [1.0, 1.0]])
LARGEST_COUNT = 100  # exceeded by one unit in 10^14
UNITS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Studies:
    """Units are in order of study, group and count, and events in order of unit."""

    histogram: np.ndarray  # studies by groups by counts
    n: np.ndarray  # of the units that have events
    magnitudes: np.ndarray
    logs: np.ndarray  # of the magnitudes, less cells.LOG_MEAN


def simulate(batch: cells.Batch, runs: int, rng: np.random.Generator) -> Studies:
    means = cells.COUNT_MEAN * np.array([[1], [cells.frequency_ratio(batch.frequency)]])
    chance = cells.COUNT_SHAPE / (cells.COUNT_SHAPE + means)
    pmf = np.diff(nbdtr(np.arange(LARGEST_COUNT), cells.COUNT_SHAPE, chance), prepend=0)
    histogram = rng.multinomial(batch.size, pmf, (runs, 2))
    histogram = histogram[..., : np.flatnonzero(histogram.any(axis=(0, 1))).max(initial=1) + 1]
    n = np.tile(np.arange(1, histogram.shape[-1]), 2 * runs).repeat(histogram[..., 1:].ravel())
    # Single precision halves the time, and a unit sums only a few dozen events.
    if batch.distribution == "lognormal":
        logs = rng.standard_normal(n.sum(), np.float32)
        logs *= cells.LOG_SD
        return Studies(histogram, n, np.exp(logs + cells.LOG_MEAN), logs)
    magnitudes = rng.standard_gamma(cells.GAMMA_SHAPE, n.sum(), np.float32)
    magnitudes *= cells.GAMMA_SCALE
    return Studies(histogram, n, magnitudes, np.log(magnitudes) - cells.LOG_MEAN)


def fit(studies: Studies) -> dict[tuple[str, str], Fits]:
    """By part and model. Units with no event have no magnitude and no log total."""
    histogram, n = studies.histogram.astype(float), studies.n
    runs, counts = len(histogram), np.arange(histogram.shape[-1])
    filled = studies.histogram[..., 1:]
    row = np.arange(filled.size).repeat(filled.ravel())

    def by_count(values: np.ndarray) -> np.ndarray:
        return np.bincount(row, values, filled.size).reshape(filled.shape)

    def by_group(values: np.ndarray) -> Sums:
        return Sums(*(s.sum(axis=-1) for s in (filled, by_count(values), by_count(values**2))))

    starts = n.cumsum() - n
    totals, log_sums, log_squares = (
        np.add.reduceat(values, starts).astype(float)
        for values in (studies.magnitudes, studies.logs, studies.logs**2)
    )
    log_means = log_sums / n
    within = by_count(log_squares - log_sums * log_means).sum(axis=(1, 2))
    means = Sums(
        *(s.reshape(runs, -1) for s in (1.0 * filled, by_count(log_means), by_count(log_means**2)))
    )
    events, of_totals = histogram @ counts, by_group(totals)
    weighted_means = Sums(events, of_totals.first, by_count(totals**2 / n).sum(axis=-1))
    return {
        ("frequency", "negative binomial"): regressions.negative_binomial(
            GROUPS, histogram.sum(axis=-1), events, histogram.sum(axis=1)
        ),
        ("magnitude", "lognormal"): regressions.random_intercept(
            GROUPS.repeat(len(counts) - 1, axis=0), np.tile(counts[1:], 2), means, within
        ),
        ("magnitude", "gamma"): regressions.gamma(GROUPS, weighted_means, filled.sum(axis=(1, 2))),
        ("total", "lognormal"): regressions.linear(GROUPS, by_group(np.log(totals))),
        ("total", "gamma"): regressions.gamma(GROUPS, of_totals),
    }


def estimates(batch: cells.Batch, runs: int, seed: int = 1) -> dict[tuple[str, str], np.ndarray]:
    """The group effect and its standard error in every run, with no effect on magnitudes."""
    rng, at_once = study_rng(seed, "paper power", batch.name), UNITS_AT_ONCE // (2 * batch.size)
    pieces: dict[tuple[str, str], list] = {}
    for done in range(0, runs, at_once):
        for key, fits in fit(simulate(batch, min(at_once, runs - done), rng)).items():
            pieces.setdefault(key, []).append([fits.coefficients[:, 1], fits.errors[:, 1]])
    return {key: np.hstack(found) for key, found in pieces.items()}


def cell_rows(batch: cells.Batch, runs: int) -> Iterator[dict[str, Any]]:
    """Multiplying a group's magnitudes adds a constant to each estimate and changes no error."""
    found, alpha = estimates(batch, runs), np.log(cells.frequency_ratio(batch.frequency))
    for scenario, effect in batch.cells:
        beta = np.log(cells.magnitude_ratio(effect))
        truth = {"frequency": alpha, "magnitude": beta, "total": alpha + beta}
        for (part, model), (estimate, error) in found.items():
            estimate = estimate + beta * (part != "frequency")
            yield {
                "distribution": batch.distribution,
                "size": batch.size,
                "scenario": scenario,
                "frequency_effect": batch.frequency,
                "magnitude_effect": effect,
                "part": part,
                "model": model,
                "truth": truth[part],
                **tally(estimate, error, ndtri(0.975)),
                "power_by_t": tally(estimate, error, stdtrit(2 * batch.size - 2, 0.975))["power"],
            }


def run_batch(name: str, runs: str) -> None:
    write_json(cells.batch_file(name), list(cell_rows(cells.BATCHES[name], int(runs))))
