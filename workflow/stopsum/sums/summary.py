"""What a fit of a sums study found."""

from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.findings import REPLICATES, Draws, Findings
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.seeds import study_rng
from stopsum.sums import count_families, magnitude_families
from stopsum.sums.build import CountChoice, build_model, why_no_kappa, why_no_unit_effect
from stopsum.sums.data import Observed
from stopsum.sums.effects import effect_draws
from stopsum.sums.model import SumsModel
from stopsum.sums.predictive import exposure_warning, predictive_checks
from stopsum.sums.schema import SumsStudy
from stopsum.sums.simulate import Simulator


def fitted_model(
    study: SumsStudy, prepared: Prepared, name: str, posterior: Posterior
) -> SumsModel:
    counts = posterior.record.get("counts")
    return build_model(study, Observed.of(study, prepared), name, counts and CountChoice(**counts))


def findings(study: SumsStudy, prepared: Prepared, name: str, posterior: Posterior) -> Findings:
    model = fitted_model(study, prepared, name, posterior)
    simulate, rng = Simulator(model), study_rng(study.seed, "predictive", name)
    values = posterior.values(REPLICATES)
    details, warnings = predictive_checks(model, (simulate(draw, rng) for draw in values))
    is_joint = name.startswith("joint")
    return Findings(
        _title(name),
        model.hierarchy,
        effect_draws(study, model, posterior.pooled_coefficients),
        _natural_scales(model, posterior.pooled_coefficients),
        _notes(study, model, posterior) if is_joint else [],
        warnings + exposure_warning(model, values.mean(axis=0)) if is_joint else [],
        details,
    )


def overall(study: SumsStudy, effects: pd.DataFrame) -> dict[str, Any]:
    """What the report says of the study as a whole."""
    totals = effects[(effects["part"] == "total") & (effects["term"] != "Intercept")]
    joint, direct = (
        totals[totals["fit"] == fit].set_index("term") for fit in (study.fits[0], "direct")
    )
    both = joint.join(direct, how="inner", rsuffix="_direct")
    apart = (both["mean"] - both["mean_direct"]).abs() > 2 * both[["sd", "sd_direct"]].max(axis=1)
    warnings = [
        f"The joint and the direct model disagree on the total effect of {term}: a ratio of "
        f"{np.exp(row['mean']):.3f} against {np.exp(row['mean_direct']):.3f}. The direct model "
        "assumes less, as matters when a time limit caps the total or the tail is heavy."
        for term, row in both[apart].iterrows()
    ]
    return {
        "log_scale": True,
        "measure": study.data.measure or study.data.magnitude or study.data.total,
        "warnings": warnings,
    }


def _title(name: str) -> str:
    if name == "direct":
        return "Direct model of the totals"
    variant, _, family = name.partition("_")
    return f"{variant.capitalize()} model, {magnitude_families.TITLES[family]} magnitudes"


def _natural_scales(model: SumsModel, coefficients: np.ndarray) -> Draws:
    """The parameters that are one number, under their usual names."""
    hierarchy = model.hierarchy
    number = {
        name: coefficients[:, at.start]
        for name, at in hierarchy.coefficients.items()
        if hierarchy.parts[name].label and not hierarchy.parts[name].formula.columns
    }
    natural: Draws = {}
    for name, draws in number.items():
        if name == "count_dispersion":
            values = count_families.natural_dispersion(model.frequency.family, draws)
        elif name == "dispersion":
            values = magnitude_families.natural_spread(model.magnitude.spec.family, draws)
        elif name.endswith("_sd"):
            values = {name: np.exp(draws)}
        else:
            values = {"autocorrelation": np.tanh(draws)} if name.endswith("_lag") else {}
        natural |= {(hierarchy.parts[name].owner, term): value for term, value in values.items()}
    return natural


def _count_title(family: str, hurdle: bool) -> str:
    return count_families.TITLES[family] + " with a hurdle" * hurdle


def _notes(study: SumsStudy, model: SumsModel, posterior: Posterior) -> list[str]:
    notes = [f"Counts are {_count_title(**posterior.record['counts'])}."]
    if others := posterior.record["count_candidates"][1:]:
        margins = "; ".join(
            f"{_count_title(c['family'], c['hurdle'])}, by {c['aic_above_best']:.1f}"
            for c in others
        )
        notes[0] += (
            f" It was chosen for its lower AIC in quick approximate fits, against: {margins}."
        )
    if not study.data.units:
        notes.append(
            "There is no units table, so counts are zero-truncated and effects are among units "
            "with at least one event."
        )
    if not study.dependence:
        notes.append("Count and magnitude are taken to be independent.")
    elif reason := why_no_kappa(model.observed):
        notes.append(f"Magnitude cannot depend on the count here, because {reason}.")
    if reason := why_no_unit_effect(study, model.observed):
        notes.append(f"There is no separate unit effect on magnitudes, because {reason}.")
    return notes
