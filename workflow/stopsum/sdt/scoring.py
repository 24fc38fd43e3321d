"""The likelihood trial by trial, for deviance and cross-validation."""

import numpy as np
import pandas as pd

from stopsum.core.findings import Scoring
from stopsum.core.formula import Formula
from stopsum.sdt.formulas import formulas_of, participant_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy


def scoring(study: SdtStudy, counts: pd.DataFrame, model: SdtModel) -> Scoring:
    """A point is a cell and an answer that occurred in it."""
    cell, answer = np.nonzero(model.counts)
    points = model.cells.iloc[cell].reset_index(drop=True)
    points[study.data.answered.column] = pd.Categorical.from_codes(answer, model.answers)

    def on_fewer(kept: np.ndarray) -> SdtModel:
        fewer = np.zeros_like(model.counts)
        fewer[cell, answer] = kept
        return model.with_counts(fewer)

    def null() -> Scoring | None:
        bare = {
            part: Formula(groups=dict.fromkeys(formula.groups, ((),)))
            for part, formula in formulas_of(study).items()
        }
        if not any(part.formula.predictors for part in model.hierarchy.parts.values()):
            return None
        return scoring(study, counts, SdtModel(study, counts, bare))

    person = participant_of(study)
    return Scoring(
        model,
        "trial",
        "responses",
        points,
        model.counts[cell, answer],
        lambda rows: {"responses": model.log_probability(model.values(rows, cell), answer)},
        person[0] if len(person) == 1 else None,
        on_fewer,
        null,
    )
