"""Refusing, with the reason, a study that its data cannot identify."""

import numpy as np

from stopsum.core.contrasts import contrast_problems
from stopsum.core.design import distinct_rows
from stopsum.core.identification import aliased_columns, unidentified
from stopsum.core.prepared import Prepared
from stopsum.core.priors import prior_problems
from stopsum.core.table import stop_on
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

MIN_RATINGS_USED = 3


def check(study: SdtStudy, prepared: Prepared) -> list[str]:
    """Returns the Stan programs that the study needs."""
    model = SdtModel(study, prepared.counts)
    hierarchy = model.hierarchy
    problems = unidentified(hierarchy) or _confounded(model) or _too_few_ratings(model)
    if study.priors != "tutorial":
        problems += prior_problems([hierarchy], study.priors)
    if "pmwg" in study.fits:
        problems += _beyond_pmwg(study, model)
    problems += contrast_problems(study.contrasts, list(formulas_of(study).values()), model.signals)
    stop_on([f"{study.path}: {problem}" for problem in problems])
    return [model.program]


def _confounded(model: SdtModel) -> list[str]:
    """Coefficients that others can stand in for, in the predictions at an arbitrary point."""
    hierarchy = model.hierarchy
    fixed = hierarchy.matrix[:, : hierarchy.n_coefficients]
    sizes = np.maximum(abs(fixed).max(axis=0).toarray(), 1e-12)
    predictor = fixed @ (np.random.default_rng(0).uniform(0.1, 0.5, len(sizes)) / sizes)
    values = model.values(predictor)
    cells = distinct_rows(list(values.values()), len(model.cells))[0]
    slopes = model.slopes(values)
    jacobian = np.vstack(
        [
            (model.mapped({n: s[:, cut] for n, s in slopes.items()})[cells] @ fixed).toarray()
            for cut in range(len(model.answers) - 1)
        ]
    )
    names = [" ".join(name) for name in hierarchy.coefficient_names]
    return [
        f"{name} cannot be estimated. Unequal variance needs two or more points on an ROC: "
        "ratings, or conditions that move the criterion and leave sensitivity alone. Write "
        "variance: equal."
        if name.startswith("'variance")
        else f"{name} cannot be told from sensitivity. Every condition with a criterion of its own "
        "needs noise trials, and the criterion cannot depend on the stimulus."
        for name in aliased_columns(jacobian, names)
    ]


def _too_few_ratings(model: SdtModel) -> list[str]:
    used = [a for a, n in zip(model.answers, model.counts.sum(axis=0), strict=True) if n]
    if not (model.gaps and model.is_unequal) or len(used) >= MIN_RATINGS_USED:
        return []
    return [
        f"Unequal variance cannot be estimated from the ratings {' and '.join(used)} alone, which "
        "give one point on an ROC at most. Write variance: equal."
    ]


def _beyond_pmwg(study: SdtStudy, model: SdtModel) -> list[str]:
    hierarchy, instead = model.hierarchy, "or use sampler: stan."
    if len(hierarchy.blocks) != 1:
        return [f"sampler: pmwg needs exactly one grouping, the people. Change that, {instead}"]
    (block,) = hierarchy.blocks
    problems = [
        f"sampler: pmwg gives every person every parameter, so the terms of the "
        f"{part.public_name} formula must be repeated in its group term, as in "
        f"x + (x | {block.name}). Write that, {instead}"
        for name, part in hierarchy.parts.items()
        if name not in block.designs or block.designs[name].names != hierarchy.designs[name].names
    ]
    chosen = {} if study.priors == "tutorial" else study.priors
    return problems + [
        f"priors: sampler: pmwg has Huang and Wand's prior on '{term}'. Remove yours, {instead}"
        for part, term in hierarchy.sd_names
        if term in chosen.get(part, ())
    ]
