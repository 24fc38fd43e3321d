"""`family: auto`: choosing the count distribution by quick approximate fits."""

from typing import Any

import numpy as np

from stopsum.core.mode import Mode, find_mode
from stopsum.sums import count_families as families
from stopsum.sums.build import CountChoice, frequency_spec, stated_counts
from stopsum.sums.data import Observed
from stopsum.sums.model import CountModel
from stopsum.sums.schema import SumsStudy

# Variance beyond the Poisson's, as a share of it, below which over-dispersed families agree.
SLIGHT_EXCESS = 0.15


def choose_counts(study: SumsStudy, observed: Observed) -> tuple[CountChoice, list[dict[str, Any]]]:
    """The candidate with the lowest AIC (group effects integrated out), and how each did."""
    stated = stated_counts(study)
    if study.frequency.family != "auto":
        return stated, []
    scores: dict[CountChoice, float] = {}

    def fit(choice: CountChoice) -> tuple[CountModel, Mode]:
        spec = frequency_spec(study, observed, choice)
        model = CountModel(observed, spec, study.coding, study.priors, study.dependence)
        mode = find_mode(model)
        scores[choice] = 2 * (mode.space.n_global - mode.log_likelihood)
        return model, mode

    def try_families(hurdle: bool) -> float:
        """Returns how many empty units the negative binomial expects."""
        model, mode = fit(CountChoice("negative_binomial", hurdle))
        predictor, counts = mode.space.predictor(mode.point), model.frequency
        log_mean = counts.log_mean(predictor, counts.counted, observed.n)
        dispersion = predictor[counts.dispersion_row]
        excess = np.exp(log_mean).mean() / families.shape_of(dispersion)
        if excess < SLIGHT_EXCESS:
            fit(CountChoice("com_poisson", hurdle))
        # Sparse counts can be far from the Poisson in shape and close to it in variance.
        if excess >= SLIGHT_EXCESS or families.shape_of(dispersion) < 4:
            fit(CountChoice("poisson_lognormal", hurdle))
        return float(np.exp(families.log_pmf(counts.family, 0, log_mean, dispersion)).sum())

    expected_empty = try_families(stated.hurdle)
    could_hurdle = study.frequency.wants_hurdle is None and study.data.units is not None
    if could_hurdle and (expected_empty > 1 or not observed.n.all()):
        try_families(hurdle=True)
    ranked = sorted(scores, key=lambda choice: scores[choice])
    return ranked[0], [
        {"family": c.family, "hurdle": c.hurdle, "aic_above_best": scores[c] - scores[ranked[0]]}
        for c in ranked
    ]
