"""Priors on a hierarchy's coefficients and covariances: the defaults, and the study file's."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.schema import parse_prior
from stopsum.errors import did_you_mean

LKJ_SHAPE = 2.0

Chosen = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Prior:
    """combination @ coefficients ~ normal(location, scale), and a prior on each covariance."""

    combination: np.ndarray
    location: np.ndarray
    scale: np.ndarray
    sd_scale: np.ndarray  # half-normal
    huang_wand: bool = False  # in place of half-normal SDs and LKJ correlations

    def draw_coefficients(self, rng: np.random.Generator) -> np.ndarray:
        return np.linalg.solve(self.combination, rng.normal(self.location, self.scale))


def standardiser(hierarchy: Hierarchy) -> np.ndarray:
    """From raw coefficients to those of numeric predictors that are centred and scaled."""
    matrix = np.eye(hierarchy.n_coefficients)
    for name, design in hierarchy.designs.items():
        if not any(design.numeric):
            continue
        start = hierarchy.coefficients[name].start
        columns = design.matrix(hierarchy.parts[name].frame)
        for at in np.flatnonzero(design.numeric):
            matrix[start + at, start + at] = _spread(columns[:, at])
            matrix[start + np.array(design.constant, int), start + at] = columns[:, at].mean()
    return matrix


def build_prior(hierarchy: Hierarchy, chosen: Chosen | None = None) -> Prior:
    """Defaults that scale with the data, with the chosen priors in their place."""
    combination = standardiser(hierarchy)
    location, scale = np.zeros((2, hierarchy.n_coefficients))
    for name, part in hierarchy.parts.items():
        own, constant = hierarchy.coefficients[name], hierarchy.designs[name].constant
        scale[own] = part.prior.slope_scale
        scale[own][constant] = part.prior.intercept_scale
        location[own][constant] = part.prior.location
    sd_scale = np.array(
        [
            hierarchy.parts[name].prior.group_scale / (_spread(column) if numeric else 1.0)
            for block in hierarchy.blocks
            for name, design in block.designs.items()
            for column, numeric in zip(
                design.matrix(hierarchy.parts[name].frame).T, design.numeric, strict=True
            )
        ]
    )
    for owner, terms in (chosen or {}).items():
        for term, text in terms.items():
            mean, spread = parse_prior(text)
            if (owner, term) in hierarchy.coefficient_names:
                at = hierarchy.coefficient_names.index((owner, term))
                combination[at] = np.arange(len(location)) == at
                location[at], scale[at] = mean, spread
            elif (owner, term) in hierarchy.sd_names:
                sd_scale[hierarchy.sd_names.index((owner, term))] = spread
    return Prior(combination, location, scale, sd_scale)


def prior_problems(hierarchies: list[Hierarchy], chosen: Chosen) -> list[str]:
    """Chosen priors that belong to no parameter of any of the hierarchies."""
    coefficients = dict.fromkeys(name for h in hierarchies for name in h.coefficient_names)
    sds = dict.fromkeys(name for h in hierarchies for name in h.sd_names)
    problems = []
    for owner, terms in chosen.items():
        known = [term for part, term in coefficients | sds if part == owner]
        if not known:
            parts = ", ".join(dict.fromkeys(part for part, _ in coefficients))
            problems.append(f"priors: '{owner}' is not a part of this model ({parts}).")
            continue
        for term, text in terms.items():
            if term not in known:
                hint = did_you_mean(term, known) or f" It has: {'; '.join(known)}."
                problems.append(f"priors: {owner} has no parameter '{term}'.{hint}")
            elif (parse_prior(text)[0] is None) != ((owner, term) in sds):
                wanted = "half_normal(SCALE)" if (owner, term) in sds else "normal(MEAN, SD)"
                problems.append(f"priors: '{term}' takes {wanted}, not {text}.")
    return problems


def _spread(column: np.ndarray) -> float:
    return float(column.std()) or 1.0
