"""What a fit of a signal detection study found."""

from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.contrasts import compare, comparisons, merged
from stopsum.core.design import distinct_by, is_factor
from stopsum.core.findings import REPLICATES, Draws, Findings, band
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.seeds import study_rng
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

MAX_CELLS = 48  # beyond which a listing by cell is no help to a reader


def findings(study: SdtStudy, prepared: Prepared, name: str, posterior: Posterior) -> Findings:
    model = SdtModel(study, prepared.counts)
    formulas, coefficients = list(formulas_of(study).values()), posterior.pooled_coefficients
    columns = list(dict.fromkeys(c for formula in formulas for c in formula.fixed_columns))
    frame, weights = merged(model.signals[columns], model.trials[model.signals.index])

    def measures(rows: pd.DataFrame, shares: np.ndarray) -> dict[str, np.ndarray]:
        d, criterion = (
            coefficients[:, model.hierarchy.coefficients[part]]
            @ (shares @ model.hierarchy.designs[part].matrix(rows))
            for part in ("sensitivity", "criterion")
        )
        return {"sensitivity": d, "noise": criterion, "midpoint": criterion - d / 2}

    def reported(rows: pd.DataFrame, shares: np.ndarray) -> dict[str, np.ndarray]:
        values = measures(rows, shares)
        return {"sensitivity": values["sensitivity"], "criterion": values[study.criterion.origin]}

    by_cell: Draws = {}
    factors = [column for column in columns if is_factor(frame[column])]
    first, cell = distinct_by(frame, factors)
    for at, label in enumerate(_labels(frame, factors, first) if len(first) <= MAX_CELLS else ()):
        values = measures(frame[cell == at], weights[cell == at] / weights[cell == at].sum())
        by_cell["sensitivity", f"d'({label})"] = values["sensitivity"]
        by_cell["criterion", f"C({label})"] = values["noise"]
        by_cell["criterion", f"c({label})"] = values["midpoint"]

    origin = {
        "midpoint": "c, from the midpoint of the two means",
        "noise": "C, from the noise mean",
    }
    return Findings(
        "Hierarchical yes/no model",
        model.hierarchy,
        compare(comparisons(formulas, frame, weights, study.contrasts), frame, weights, reported),
        dict(sorted(by_cell.items(), key=lambda item: "dCc".index(item[0][1][0]))),
        [f"The criterion in the effects is {origin[study.criterion.origin]}."],
        details=_proportions(study, model, posterior, columns),
    )


def overall(study: SdtStudy, effects: pd.DataFrame) -> dict[str, Any]:
    """What the report says of the study as a whole."""
    return {"log_scale": False, "warnings": []}


def _labels(frame: pd.DataFrame, factors: list[str], rows: np.ndarray) -> list[str]:
    return [
        ", ".join(f"{column} {level}" for column, level in row.dropna().items()) or "all"
        for _, row in frame[factors].iloc[rows].iterrows()
    ]


def _proportions(
    study: SdtStudy, model: SdtModel, posterior: Posterior, columns: list[str]
) -> dict[str, Any]:
    """The share of "signal" responses in each condition, observed and predicted."""
    stimulus = study.data.stimulus.column
    factors = [c for c in dict.fromkeys([stimulus, *columns]) if is_factor(model.cells[c])]
    while len(distinct_by(model.cells, factors)[0]) > MAX_CELLS:
        factors.pop()
    first, condition = distinct_by(model.cells, factors)
    trials, rng = np.bincount(condition, model.trials), study_rng(study.seed, "predictive")
    replicated = [
        np.bincount(condition, model.simulate(model.hierarchy.predictor(draw), rng)) / trials
        for draw in posterior.values(REPLICATES)
    ]
    shares = band(np.bincount(condition, model.yes) / trials, replicated)
    return {"conditions": _labels(model.cells, factors, first), "proportions": shares}
