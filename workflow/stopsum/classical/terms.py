"""The terms of effects.csv, as weights on a regression's coefficients."""

import numpy as np
import pandas as pd

from stopsum.core.contrasts import compare, comparisons
from stopsum.core.design import Design
from stopsum.sums.formulas import formulas_of
from stopsum.sums.schema import SumsStudy


def term_weights(study: SumsStudy, units: pd.DataFrame, design: Design) -> dict[str, np.ndarray]:
    """Each comparison but the intercept, averaged over the units on the log scale."""
    formulas, weights = list(formulas_of(study).values()), np.ones(len(units))
    wanted = comparisons(formulas, units, weights, study.contrasts)[1:]
    found = compare(wanted, units, weights, lambda frame, w: {"": w @ design.matrix(frame)})
    return {term: np.where(np.abs(c) < 1e-12, 0, c) for (_, term), c in found.items()}
