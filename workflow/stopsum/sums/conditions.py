"""A sums study's units by condition, and what the data look like there."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.design import is_factor
from stopsum.core.findings import Listing
from stopsum.sums.data import Observed
from stopsum.sums.formulas import formulas_of
from stopsum.sums.schema import SumsStudy

MAX_CONDITIONS = 30
BOX = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Conditions:
    """Each predictor splits the units: a factor by level, and a number at its median."""

    labels: list[str]
    splits: list[np.ndarray]  # for each predictor, each unit's place among all the labels

    @classmethod
    def of(cls, study: SumsStudy, units: pd.DataFrame) -> "Conditions":
        labels: list[str] = []
        splits = []
        columns = [c for f in formulas_of(study).values() for c in f.fixed_columns if c in units]
        for name in dict.fromkeys(columns):
            levels, codes = _split(units[name])
            if len(labels) + len(levels) <= MAX_CONDITIONS:
                splits.append(codes + len(labels))
                labels += [f"{name} {level}" for level in levels]
        return cls(labels, splits)

    def means(self, values: np.ndarray) -> np.ndarray:
        size = len(self.labels)
        sums = [np.bincount(split, values, size) for split in self.splits]
        counts = [np.bincount(split, minlength=size) for split in self.splits]
        return np.sum(sums, axis=0) / np.sum(counts, axis=0) if size else np.empty(0)

    def members(self) -> dict[str, Any]:
        """The units of each condition, after all of them."""
        own = {self.labels[at]: split == at for split in self.splits for at in np.unique(split)}
        return {"all": slice(None)} | own


def _split(column: pd.Series) -> tuple[list[str], np.ndarray]:
    if is_factor(column):
        used = column.cat.remove_unused_categories().cat
        return list(used.categories), used.codes.to_numpy(int)
    values = column.to_numpy(float)
    if not len(lower := values[values < values.max()]):
        return [f"{values[0]:,g}"], np.zeros(len(values), int)
    middle = min(np.quantile(values, 0.5, method="lower"), lower.max())
    return [f"up to {middle:,.6g}", f"above {middle:,.6g}"], (values > middle).astype(int)


def descriptives(
    observed: Observed, conditions: Conditions, measure: str
) -> tuple[Listing, dict[str, Any]]:
    """A table of means, and the quantiles that a box plot needs."""
    rows, boxes = [], {}
    for label, members in conditions.members().items():
        n, total = observed.n[members], observed.total[members]
        filled = n > 0
        magnitude = total.sum() / n.sum() if n.any() else np.nan
        spread = total.std(ddof=1) if len(n) > 1 else np.nan
        rows.append((label, len(n), (~filled).sum(), n.mean(), magnitude, total.mean(), spread))
        boxes[label] = [
            np.quantile(values if len(values) else np.nan, BOX)
            for values in (n, total[filled] / n[filled], total[filled])
        ]
    headings = ["Units", "Empty", "Mean count", "Mean magnitude", "Mean total", "SD of totals"]
    table = pd.DataFrame(rows, columns=["Condition", *headings])
    caption = f"The data by condition. Magnitudes and totals are in {measure}."
    shown = table if observed.n.min() == 0 else table.drop(columns="Empty")
    return Listing("descriptives", "data", caption, shown), boxes
