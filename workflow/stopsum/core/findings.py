"""What a model's summary hands to the shared tables and to the report. All text is plain."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.coordinates import Model
from stopsum.core.hierarchy import Hierarchy
from stopsum.core.priors import Prior

Draws = dict[tuple[str, str], np.ndarray]  # by part and term, with the chains end to end

REPLICATES = 200


@dataclass(frozen=True)
class Listing:
    """A table of the report, which is also saved as CSV and LaTeX. Those of one name are joined."""

    name: str  # of its files: letters, digits and _
    section: str  # effects, data, model, convergence, fit, comparison, sensitivity or parameters
    caption: str
    rows: pd.DataFrame  # the column names are the headings
    folded: bool = False  # the reader opens it to see it

    def record(self) -> dict[str, Any]:
        about = {key: value for key, value in vars(self).items() if key != "rows"}
        return about | self.rows.to_dict("split", index=False)


@dataclass(frozen=True)
class Scoring:
    """A model's likelihood point by point, for deviance and cross-validation.

    Fits are compared where they share `point` and `outcome`, and then need the same points.
    """

    model: Model
    point: str  # what is left out, such as "unit" or "trial"
    outcome: str  # what is predicted, such as "counts and magnitudes"
    points: pd.DataFrame  # one row a distinct point: the columns that name it, `person` among them
    weights: np.ndarray  # how many identical points each row stands for
    # From draws x rows of the predictor to each part's draws x points, for ONE point of each row.
    log_likelihood: Callable[[np.ndarray], dict[str, np.ndarray]]
    person: str | None = None  # the column of participants
    # The same model on fewer points, given how many of each row are kept.
    on_fewer: Callable[[np.ndarray], Model] | None = None
    null: Callable[[], "Scoring | None"] | None = None  # the same points, with no predictors
    cross_validated: bool = True  # False leaves the deviance alone
    naming: tuple[str, ...] = ()  # the columns that name a point, if not all of them


@dataclass(frozen=True)
class PriorCheck:
    """A few statistics of the data, and the same of a data set simulated from parameters."""

    observed: dict[str, float]
    simulate: Callable[[np.ndarray, np.random.Generator], dict[str, float]]  # as Posterior.values
    logarithmic: tuple[str, ...] = ()  # the statistics to draw on a log axis


@dataclass(frozen=True)
class Findings:
    title: str
    hierarchy: Hierarchy
    effects: Draws
    derived: Draws = field(default_factory=dict)  # further rows of parameters.csv
    notes: list[str] = field(default_factory=list)  # how the model was set up
    warnings: list[str] = field(default_factory=list)  # where it misfits, and what to change
    details: dict[str, Any] = field(default_factory=dict)  # for the model's own figures
    sentences: list[str] = field(default_factory=list)  # each effect in words, with its interval
    equations: list[str] = field(default_factory=list)  # one line each
    methods: str = ""  # the data and the model, for a paper; sampling and checks are added to it
    references: list[str] = field(default_factory=list)  # of the works that `methods` cites
    tables: list[Listing] = field(default_factory=list)
    prior: Prior | None = None
    # By part of the hierarchy: its link (log, logit, atanh or identity), and what it stands for.
    scales: dict[str, tuple[str, str]] = field(default_factory=dict)
    prior_check: PriorCheck | None = None
    scoring: Scoring | None = None


def band(observed: Any, replicated: Any) -> dict[str, Any]:
    """Observed values, with the median and the central 95% of their replicates."""
    lower, median, upper = np.quantile(replicated, [0.025, 0.5, 0.975], axis=0)
    return {"observed": observed, "lower": lower, "median": median, "upper": upper}


def is_misfit(observed: float, replicated: np.ndarray, matters: float) -> bool:
    """Beyond 99% of the replicates, and by enough to matter."""
    lower, median, upper = np.quantile(replicated, [0.005, 0.5, 0.995])
    return bool(not lower <= observed <= upper and abs(observed - median) > matters)
