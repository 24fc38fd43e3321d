"""The priors as a reader wants them: in natural units, and by the data that they predict."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, expit, ndtri

from stopsum.core.findings import REPLICATES, Findings, Listing
from stopsum.core.priors import LKJ_SHAPE
from stopsum.core.truth import draw_from_prior
from stopsum.core.wording import number

# For each link: its inverse, and the inverse and name of a difference on it.
LINKS: dict[str, tuple[Callable, Callable, str]] = {
    "identity": (np.asarray, np.asarray, "difference"),
    "log": (np.exp, np.exp, "ratio"),
    "logit": (expit, np.exp, "odds ratio"),
    "atanh": (np.tanh, np.asarray, "difference"),
}
ENDS = np.array([0.025, 0.975])


def prior_table(findings: Findings) -> Listing:
    """Terms with the same prior share a row."""
    headings = ["Part", "Terms", "Prior", "Central 95%, in natural units"]
    table = pd.DataFrame([*_coefficients(findings), *_covariances(findings)], columns=headings)
    others = [heading for heading in headings if heading != "Terms"]
    table = table.groupby(others, sort=False, as_index=False)["Terms"].agg("; ".join)
    return Listing("priors", "model", f"{findings.title}: priors.", table[headings])


def _range(ends: np.ndarray) -> str:
    return " to ".join(number(end, 2) for end in ends)


def _coefficients(findings: Findings) -> Iterator[tuple[str, ...]]:
    hierarchy, prior = findings.hierarchy, findings.prior
    assert prior
    for part, own in hierarchy.coefficients.items():
        link, meaning = findings.scales.get(part, ("identity", "value"))
        inverse, of_difference, difference = LINKS[link]
        design = hierarchy.designs[part]
        for column, at in enumerate(range(own.start, own.stop)):
            location, scale, row = prior.location[at], prior.scale[at], prior.combination[at]
            ends = (location + scale * ndtri(ENDS)).clip(-700, 700)
            if column in design.constant:
                natural = f"{meaning}: {_range(inverse(ends))}"
                natural += " at mean predictors" * bool(np.count_nonzero(row) > 1)
            else:
                natural = f"{difference}: {_range(of_difference(ends))}"
                natural += " per SD of the predictor" * bool(row[at] != 1)
            text = f"normal({float(f'{location:.3g}'):g}, {scale:.3g})"
            yield *hierarchy.coefficient_names[at], text, natural


def _covariances(findings: Findings) -> Iterator[tuple[str, ...]]:
    hierarchy, prior = findings.hierarchy, findings.prior
    assert prior
    for (part, term), scale in zip(hierarchy.sd_names, prior.sd_scale, strict=True):
        text, ends = f"half-normal({scale:.3g})", scale * ndtri((1 + ENDS) / 2)
        if prior.huang_wand:
            text, ends = "Huang-Wand(2, 1)", ENDS * np.sqrt(2 / (1 - ENDS**2))  # a half-t(2)
        yield part, term, text, f"SD on the linear predictor: {_range(ends)}"
    for block in hierarchy.blocks:
        if (size := len(block.terms)) > 1:
            shape = 1 if prior.huang_wand else LKJ_SHAPE - 1 + size / 2
            text = "Huang-Wand(2, 1)" if prior.huang_wand else f"LKJ({LKJ_SHAPE:g})"
            ends = 2 * betaincinv(shape, shape, ENDS) - 1
            yield "groups", f"correlations by {block.name}", text, f"correlation: {_range(ends)}"


def prior_predictive(findings: Findings, rng: np.random.Generator) -> list[dict[str, Any]]:
    """Each statistic of the data, beside its values in data sets simulated from the priors."""
    check, prior = findings.prior_check, findings.prior
    if not check or not prior:
        return []
    simulated = pd.DataFrame(
        check.simulate(draw_from_prior(findings.hierarchy, prior, rng)[1], rng)
        for _ in range(REPLICATES)
    )
    return [
        {
            "statistic": name,
            "observed": observed,
            "simulated": simulated[name].dropna().to_numpy(),
            "logarithmic": name in check.logarithmic,
        }
        for name, observed in check.observed.items()
    ]
