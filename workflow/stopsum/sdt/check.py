"""Refusing, with the reason, a study that its data cannot identify."""

import numpy as np

from stopsum.core.contrasts import contrast_problems
from stopsum.core.identification import aliased_columns, unidentified
from stopsum.core.prepared import Prepared
from stopsum.core.priors import prior_problems
from stopsum.core.table import stop_on
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy


def check(study: SdtStudy, prepared: Prepared) -> list[str]:
    """Returns the Stan programs that the study needs."""
    model = SdtModel(study, prepared.counts)
    hierarchy = model.hierarchy
    problems = unidentified(hierarchy) or _confounded(model)
    if study.priors != "tutorial":
        problems += prior_problems([hierarchy], study.priors)
    problems += contrast_problems(study.contrasts, list(formulas_of(study).values()), model.signals)
    stop_on([f"{study.path}: {problem}" for problem in problems])
    return [model.program]


def _confounded(model: SdtModel) -> list[str]:
    hierarchy = model.hierarchy
    fixed = hierarchy.matrix[:, : hierarchy.n_coefficients]
    rows = np.unique(np.c_[model.sensitivity_rows, model.criterion_rows], axis=0)
    difference = (fixed[rows[:, 0]] - fixed[rows[:, 1]]).toarray()
    names = [" ".join(name) for name in hierarchy.coefficient_names]
    return [
        f"{name} cannot be told from sensitivity. Every condition with a criterion of its own "
        "needs noise trials, and the criterion cannot depend on the stimulus."
        for name in aliased_columns(difference, names)
    ]
