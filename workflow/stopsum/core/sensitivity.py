"""How much the results owe to the priors, by power-scaling (Kallioinen et al., 2024)."""

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy.special import softmax

from stopsum.core.findings import Findings, Listing
from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import Posterior
from stopsum.core.priors import LKJ_SHAPE, Prior
from stopsum.core.scores import Scores
from stopsum.core.wording import listed

POWERS = (0.99, 1.01)
SENSITIVE = 0.05  # Kallioinen et al.'s threshold
# What halving the prior's power must do to matter: move the mean by this many posterior SDs, or
# widen the posterior by this factor.
MOVES, WIDENS = 0.15, 1.25
CONFLICT, DECIDES = "prior conflicts with the data", "prior outweighs the data"


def log_prior_terms(
    hierarchy: Hierarchy, prior: Prior, posterior: Posterior
) -> dict[str, np.ndarray]:
    """Each factor of the population parameters' prior by draw, on their natural scale."""
    gaps = (posterior.pooled_coefficients @ prior.combination.T - prior.location) / prior.scale
    terms = dict(zip(map(" ".join, hierarchy.coefficient_names), -0.5 * gaps.T**2, strict=True))
    sds, correlations = (np.concatenate(x) for x in (posterior.sds, posterior.correlations))
    if not prior.huang_wand:
        of_sds = -0.5 * (sds / prior.sd_scale).T ** 2
        terms |= zip(map(" ".join, hierarchy.sd_names), of_sds, strict=True)
        sds = np.ones_like(sds)
    matrices = hierarchy.covariances(sds, correlations)
    for block, matrix in zip(hierarchy.blocks, matrices, strict=True):
        size, log_determinant = len(block.terms), np.linalg.slogdet(matrix)[1]
        density = (LKJ_SHAPE - 1) * log_determinant
        if prior.huang_wand:
            precisions = np.diagonal(np.linalg.inv(matrix), axis1=1, axis2=2)
            density = -(1 + size) * log_determinant
            density -= (1 + size / 2) * np.log1p(2 * precisions).sum(axis=1)
            # As a density of the SDs and correlations, like the default prior.
            density += size / 2 * np.log(np.diagonal(matrix, axis1=1, axis2=2)).sum(axis=1)
        name = f"the covariance by {block.name}"
        terms[name] = terms.get(name, 0) + density
    return terms


def power_scaling(draws: np.ndarray, log_density: np.ndarray) -> np.ndarray:
    """The sensitivity of each row of draws to a power of that density."""
    lower, upper = (np.broadcast_to(softmax((a - 1) * log_density), draws.shape) for a in POWERS)
    return array_stats.power_scale_sense(draws[:, None], lower[:, None], upper[:, None], *POWERS)


def prior_sensitivity(
    findings: Findings, posterior: Posterior, scores: Scores | None
) -> tuple[Listing, list[str]]:
    """A table of the effects and group SDs, and a warning if a prior sways an effect."""
    assert findings.prior
    hierarchy = findings.hierarchy
    population = dict(
        zip(hierarchy.population_names, np.concatenate(posterior.population).T, strict=True)
    )
    shown = findings.effects | {name: population[name] for name in hierarchy.sd_names}
    shown = {name: draws for name, draws in shown.items() if np.ptp(draws) > 1e-10}
    draws = np.array(list(shown.values()))
    terms = log_prior_terms(hierarchy, findings.prior, posterior)
    centred = np.array([term - term.mean() for term in terms.values()])
    standard = (draws - draws.mean(axis=1, keepdims=True)) / draws.std(axis=1, keepdims=True)
    # An expectation's slope in the power is its covariance with the log prior. A mean that the data
    # hold is linear in the power, and a log SD that the prior holds is linear in the power's log.
    moved = -0.5 * standard @ centred.T / draws.shape[1]
    widened = -np.log(2) * standard**2 @ centred.T / draws.shape[1] / 2
    of_prior = power_scaling(draws, centred.sum(axis=0))
    shift, width = moved.sum(axis=1), np.exp(widened.sum(axis=1))
    sensitive = of_prior >= SENSITIVE
    diagnosis = np.select(
        [sensitive & (abs(shift) > MOVES), sensitive & (width > WIDENS), sensitive],
        [CONFLICT, DECIDES, "slight"],
        "none",
    )
    table = pd.DataFrame(list(shown), columns=["Part", "Term"]).assign(Prior=of_prior)
    if scores:
        table["Likelihood"] = power_scaling(draws[:, scores.index], scores.log_likelihood)
    table = table.assign(**{"Shift (SDs)": shift, "Prior's sway": diagnosis}).round(2)
    caption = f"{findings.title}: sensitivity to power-scaling."

    warnings = []
    is_effect = np.array([name in findings.effects for name in shown])
    for kind, by_term in ((CONFLICT, moved * np.sign(shift)[:, None]), (DECIDES, widened)):
        if len(swayed := np.flatnonzero(is_effect & (diagnosis == kind))):
            worst = swayed[by_term[swayed].sum(axis=1).argmax()]
            blamed = np.array(list(terms))[by_term[worst] >= by_term[worst].max() / 2]
            change = f"move by {abs(shift[worst]):.1f} posterior SDs"
            if kind == DECIDES:
                change = f"be {width[worst]:.1f} times as uncertain"
            warnings.append(
                f"The {kind}: with the prior at half its weight, the effect "
                f"{' '.join(list(shown)[worst])} would {change}. This comes from the prior on "
                f"{listed(blamed)}. Set a wider one under priors, or say why it is justified."
            )
    folded = not warnings and len(table) > 15
    return Listing("prior_sensitivity", "sensitivity", caption, table, folded), warnings[:1]
