"""A kind of simulated study, and the rule that its replicates must pass."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.stats import kstest

from stopsum.core.coordinates import Model
from stopsum.core.posterior import Posterior
from stopsum.core.sampling import Nuts
from stopsum.core.schema import Sampler
from stopsum.core.truth import draw_from_prior

SHORT_CHAIN = Sampler(chains=1, warmup=80, draws=300)
FALSE_ALARMS = 0.01  # the chance that a correct sampler fails any of the rank tests
MISSES = (0.025, 0.075)  # how often a 95% interval may miss


@dataclass(frozen=True)
class Case:
    """`run` simulates and fits one study, and gives each true value's place in its posterior.

    The places of `ranks` must be uniform, and those of `coverage` must fall outside the central
    95% about 5% of the time. A `comparison` is reported like coverage, with no rule.
    """

    title: str
    kind: Literal["ranks", "coverage", "comparison"]
    replicates: int
    run: Callable[[np.random.Generator], Mapping[str, float]]


def short_fit(model: Model, rng: np.random.Generator) -> Posterior:
    return Nuts(model).sample(SHORT_CHAIN, int(rng.integers(2**31)))


def place(truth: float, draws: np.ndarray, rng: np.random.Generator) -> float:
    """The truth's rank among the draws, spread evenly over 0 to 1."""
    return float((np.sum(draws < truth) + rng.random()) / (draws.size + 1))


def prior_ranks(
    blank: Model, refit: Callable[[np.ndarray], Model], rng: np.random.Generator
) -> dict[str, float]:
    """One replicate of simulation-based calibration.

    `blank` is the model on its design, with priors that do not follow the data. `refit` takes
    coefficients and group effects, simulates data, and returns the same model on that data.
    """
    population, values = draw_from_prior(blank.hierarchy, blank.prior, rng)
    draws = short_fit(refit(values), rng).population[0, ::3]
    names = blank.hierarchy.population_labels
    return {name: place(population[at], draws[:, at], rng) for at, name in enumerate(names)}


def judge(cases: Mapping[str, Case], places: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One row a case and quantity. A replicate that could not be fitted is a row of NaN."""
    rows = []
    for name, table in places.items():
        for quantity, column in table.items():
            values = column.dropna().to_numpy()
            # The first test sees bias, and the second a posterior too narrow or too wide.
            p = min(kstest(u, "uniform").pvalue for u in (values, np.abs(2 * values - 1)))
            rows.append(
                {
                    "case": cases[name].title,
                    "kind": cases[name].kind,
                    "quantity": quantity,
                    "studies": len(values),
                    "unfitted": len(column) - len(values),
                    "missed": np.mean(np.abs(values - 0.5) > 0.475),
                    "p": p,
                }
            )
    judged = pd.DataFrame(rows)
    is_ranks = judged["kind"] == "ranks"
    judged["p_limit"] = FALSE_ALARMS / max(2 * is_ranks.sum(), 1)
    passed = np.where(is_ranks, judged["p"] >= judged["p_limit"], judged["missed"].between(*MISSES))
    judged["passed"] = (passed & (judged["unfitted"] == 0)) | (judged["kind"] == "comparison")
    return judged
