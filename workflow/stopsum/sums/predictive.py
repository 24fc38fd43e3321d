"""Posterior predictive checks of a sums model, and what a misfit asks the user to change."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.stats import linregress

from stopsum.core.findings import band, is_misfit
from stopsum.sums.data import Observed
from stopsum.sums.model import SumsModel

PROBABILITIES = np.array([0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
COUNT_BINS = 16


def count_edges(n: np.ndarray) -> np.ndarray:
    """The first count of each bin. The last bin is open."""
    low, high = np.quantile(n, [0.005, 0.995]).astype(int)
    return np.unique(np.r_[0, np.linspace(low, high + 1, COUNT_BINS).astype(int)])


def statistics(observed: Observed, edges: np.ndarray) -> dict[str, Any]:
    n, totals = observed.n, observed.total[observed.n > 0]
    magnitudes = observed.magnitudes if observed.magnitudes is not None else np.empty(0)
    return {
        "share of empty units": (n == 0).mean(),
        "SD of counts": n.std(),
        "mean total": observed.total.mean(),
        "counts": np.bincount(np.searchsorted(edges, n, "right") - 1, minlength=len(edges))
        / len(n),
        "magnitudes": np.quantile(magnitudes if len(magnitudes) else 0.0, PROBABILITIES),
        "totals": np.quantile(totals if len(totals) else 0.0, PROBABILITIES),
    }


def predictive_checks(
    model: SumsModel, replicates: Iterable[Observed]
) -> tuple[dict[str, Any], list[str]]:
    """Each statistic beside its replicates, and a warning for each misfit."""
    edges = count_edges(model.observed.n)
    seen = statistics(model.observed, edges)
    each = [statistics(replicate, edges) for replicate in replicates]
    drawn = {name: np.array([one[name] for one in each]) for name in seen}
    bands = {name: band(seen[name], drawn[name]) for name in seen}
    if model.observed.magnitudes is None:
        del bands["magnitudes"]

    def misfit(name: str, matters: float) -> str | None:
        if not is_misfit(seen[name], drawn[name], matters):
            return None
        return (
            f"The {name} is {seen[name]:,.4g}, and the model predicts {bands[name]['median']:,.4g}."
        )

    warnings = []
    if found := misfit("SD of counts", 0.1 * seen["SD of counts"]):
        if seen["SD of counts"] < bands["SD of counts"]["median"]:
            under = "under-dispersed: they vary less than this family allows"
        else:
            under = "over-dispersed: they vary more than this family allows"
        warnings.append(
            f"{found} The counts are {under}. Leave frequency.family at auto, or add the "
            "predictor or group term that the formula lacks."
        )
    if found := misfit("share of empty units", 0.02):
        warnings.append(f"{found} Leave frequency.family at auto, or set frequency.hurdle: true.")
    if found := misfit("mean total", 0.05 * seen["mean total"]):
        warnings.append(
            f"{found} The model misses the mean, as happens with a heavy tail. A gamma with "
            "magnitude.unit_effect: false keeps it, and so does the direct model."
        )
    return bands | {"count_edges": edges, "probabilities": PROBABILITIES}, warnings


def exposure_warning(model: SumsModel, values: np.ndarray) -> list[str]:
    """Whether what the model leaves unexplained in the magnitudes follows the exposure."""
    observed, magnitude = model.observed, model.magnitude
    if not observed.exposure or observed.exposure in magnitude.spec.formula.fixed_columns:
        return []
    log_exposure = observed.log_exposure(observed.units)[magnitude.units]
    if len(log_exposure) < 10 or not np.ptp(log_exposure):
        return []
    location = magnitude.location(model.hierarchy.predictor(values))
    line = linregress(log_exposure, np.log(magnitude.total / magnitude.n) - location)
    if line.pvalue > 0.005 or abs(line.slope) < 0.02:
        return []
    name = observed.exposure if observed.exposure.isidentifier() else f"`{observed.exposure}`"
    return [
        f"Magnitudes change with exposure: doubling {observed.exposure} goes with events that are "
        f"typically {2**line.slope:.2f} times as large, which the model leaves out. To allow for "
        f"it, add '+ log({name})' to magnitude.formula."
    ]
