"""Each unit's predictions beside its data (Smithson and Shou's section 2.4)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.findings import Listing
from stopsum.sums.effects import Expected
from stopsum.sums.model import SumsModel

PLOTTED, EXTREMES = 250, 10


class _WithGroups(Expected):
    """Expected values with the group effects in, for one vector of all columns."""

    def __init__(self, model: SumsModel, values: np.ndarray) -> None:
        super().__init__(model, values[None, : model.hierarchy.n_coefficients])
        self.values = values

    def linear(self, part: str, frame: pd.DataFrame) -> np.ndarray:
        hierarchy = self.model.hierarchy
        if part not in hierarchy.parts or not hierarchy.parts[part].formula.groups:
            return super().linear(part, frame)
        return (hierarchy.matrix_for(part, frame) @ self.values)[None]


@dataclass(frozen=True)
class Predicted:
    """By unit, and without the unit's own effect."""

    occurs: np.ndarray
    count: np.ndarray  # given any event, as is the total
    total: np.ndarray

    @classmethod
    def of(cls, model: SumsModel, values: np.ndarray) -> "Predicted":
        observed = model.observed
        frame, unit = observed.units, np.arange(len(observed.n))
        if observed.has_event_columns:
            empty = np.flatnonzero(observed.n == 0)
            unit = np.r_[observed.unit_of, empty]
            frame = observed.event_frame(unit, np.r_[np.arange(observed.n.sum()), 0 * empty])
        by_row = _WithGroups(model, values).by_row(frame)
        return cls(*(np.bincount(unit, np.exp(logs[0])) / np.bincount(unit) for logs in by_row))

    def pairs(self, model: SumsModel) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """Observed and predicted: counts of all units, and the rest of those with events."""
        n, total = model.observed.n, model.observed.total
        filled = n > 0
        pairs = {"totals": (total[filled], self.total[filled])}
        if not model.frequency.spec.family:
            return pairs
        means = total[filled] / n[filled], (self.total / self.count)[filled]
        return {"counts": (n, self.occurs * self.count), "mean magnitudes": means} | pairs


def agreement(title: str, model: SumsModel, values: np.ndarray, predicted: Predicted) -> Listing:
    """Correlations and R-squared, from the predictors alone and with the group effects."""
    versions = {"": predicted}
    if model.hierarchy.blocks:
        typical = values * (np.arange(len(values)) < model.hierarchy.n_coefficients)
        versions = {"": Predicted.of(model, typical), " with group effects": predicted}
    rows = [
        (title, f"{name}{version}", *_r_and_r_squared(*pair))
        for version, each in versions.items()
        for name, pair in each.pairs(model).items()
    ]
    caption = "Observed against predicted, by unit. No prediction uses an effect of the unit's own."
    headings = ["Model", "Outcome", "Correlation", "R\N{SUPERSCRIPT TWO}"]
    return Listing("agreement", "fit", caption, pd.DataFrame(rows, columns=headings).round(2))


def _r_and_r_squared(observed: np.ndarray, predicted: np.ndarray) -> tuple[float, float]:
    if not np.ptp(observed):
        return np.nan, np.nan
    varies = np.ptp(predicted) > 1e-9 * predicted.max()
    correlation = np.corrcoef(observed, predicted)[0, 1] if varies else np.nan
    return correlation, 1 - np.mean((observed - predicted) ** 2) / observed.var()


def residual_views(model: SumsModel, predicted: Predicted) -> dict[str, dict[str, Any]]:
    """A histogram of all the residuals, and the points of evenly spaced and of extreme ones."""
    views = {}
    for name, (observed, expected) in predicted.pairs(model).items():
        if name == "counts":
            residual = (observed - expected) / np.sqrt(expected)
        else:
            residual = np.log(observed / expected)
        ranked = np.argsort(residual, kind="stable")
        spaced = np.linspace(0, len(ranked) - 1, min(len(ranked), PLOTTED)).astype(int)
        shown = np.unique(np.r_[ranked[spaced], ranked[:EXTREMES], ranked[-EXTREMES:]])
        heights, edges = np.histogram(residual, int(np.clip(np.sqrt(len(ranked)) * 1.5, 6, 40)))
        views[name] = {
            "observed": observed[shown],
            "predicted": expected[shown],
            "residual": residual[shown],
            "heights": heights,
            "edges": edges,
        }
    return views
