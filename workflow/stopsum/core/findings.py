"""What a model's summary hands to the shared tables and to the report."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stopsum.core.hierarchy import Hierarchy

Draws = dict[tuple[str, str], np.ndarray]  # by part and term, with the chains end to end

REPLICATES = 200


@dataclass(frozen=True)
class Findings:
    title: str
    hierarchy: Hierarchy
    effects: Draws
    derived: Draws = field(default_factory=dict)  # further rows of parameters.csv
    notes: list[str] = field(default_factory=list)  # how the model was set up
    warnings: list[str] = field(default_factory=list)  # where it misfits, and what to change
    details: dict[str, Any] = field(default_factory=dict)  # for the model's own figures


def band(observed: Any, replicated: Any) -> dict[str, Any]:
    """Observed values, with the median and the central 95% of their replicates."""
    lower, median, upper = np.quantile(replicated, [0.025, 0.5, 0.975], axis=0)
    return {"observed": observed, "lower": lower, "median": median, "upper": upper}


def is_misfit(observed: float, replicated: np.ndarray, matters: float) -> bool:
    """Beyond 99% of the replicates, and by enough to matter."""
    lower, median, upper = np.quantile(replicated, [0.005, 0.5, 0.995])
    return bool(not lower <= observed <= upper and abs(observed - median) > matters)
