"""What a fit of a sums study found."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.findings import REPLICATES, Draws, Findings, Listing
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.seeds import study_rng
from stopsum.core.wording import listed, percent, with_interval
from stopsum.sums import count_families, description, magnitude_families
from stopsum.sums.build import CountChoice, build_model, why_no_kappa, why_no_unit_effect
from stopsum.sums.conditions import Conditions, descriptives
from stopsum.sums.data import Observed
from stopsum.sums.effects import effect_draws
from stopsum.sums.model import SumsModel
from stopsum.sums.pointwise import scoring
from stopsum.sums.predictive import Checks, exposure_warning
from stopsum.sums.residuals import Predicted, agreement, residual_views
from stopsum.sums.schema import SumsStudy
from stopsum.sums.sentences import measure_of, sentences
from stopsum.sums.simulate import Simulator

PARTS = {
    "frequency": "frequency is the expected number of events",
    "magnitude": "magnitude is the expected total divided by that number",
    "occurrence": "occurrence is the chance of any event",
    "count": "count is the number of events where there is any",
    "total_nonempty": "total_nonempty is the total where there is any",
}


def fitted_model(
    study: SumsStudy, prepared: Prepared, name: str, posterior: Posterior
) -> SumsModel:
    counts = posterior.record.get("counts")
    return build_model(study, Observed.of(study, prepared), name, counts and CountChoice(**counts))


def findings(study: SumsStudy, prepared: Prepared, name: str, posterior: Posterior) -> Findings:
    model = fitted_model(study, prepared, name, posterior)
    coefficients, title = posterior.pooled_coefficients, _title(name)
    is_joint, is_primary = name.startswith("joint"), name == study.fits[0]
    effects = effect_draws(study, model, coefficients)
    centre = np.r_[coefficients.mean(axis=0), posterior.effects.mean(axis=(0, 1))]
    conditions, predicted = Conditions.of(study, model.observed.units), Predicted.of(model, centre)
    simulate, rng = Simulator(model), study_rng(study.seed, "predictive", name)
    replicates = (simulate(draw, rng) for draw in posterior.values(REPLICATES))
    checks = Checks(study, model, conditions, predicted, replicates)
    found = Findings(
        title,
        model.hierarchy,
        effects,
        _natural_scales(model, coefficients),
        _notes(study, model, posterior) if is_joint else [],
        checks.warnings() + exposure_warning(model, centre) if name != "direct" else [],
        checks.details(),
        equations=description.equations(study, model),
        tables=[
            checks.table(name, title, folded=not is_primary),
            agreement(title, model, centre, predicted),
        ],
        prior=model.prior,
        scales=description.scales(study, model),
        scoring=scoring(study, model),
    )
    if not is_primary:
        return found
    table, boxes = descriptives(model.observed, conditions, measure_of(study))
    return replace(
        found,
        details=found.details | {"boxes": boxes, "residuals": residual_views(model, predicted)},
        sentences=sentences(study, model, coefficients, effects),
        methods=description.methods(study, model),
        references=[description.REFERENCE],
        tables=[table, *found.tables],
        prior_check=description.prior_check(study, model),
    )


def overall(study: SumsStudy, effects: pd.DataFrame) -> dict[str, Any]:
    """What the report says of the study as a whole."""
    totals = effects[(effects["part"] == "total") & (effects["term"] != "Intercept")]
    joint, direct = (totals[totals["fit"] == fit] for fit in (study.fits[0], "direct"))
    both = joint.merge(direct, on="term", suffixes=("", "_direct"))
    gap = (both["mean"] - both["mean_direct"]).abs()
    # In a large study the direct model's own approximations show, so a gap must also matter.
    matters = gap > np.minimum(0.05, both["mean"].abs() / 4)
    apart = matters & (gap > 2 * both[["sd", "sd_direct"]].max(axis=1))
    ratios = []
    for term, *logs in both.loc[apart, ["term", "mean", "mean_direct"]].to_numpy():
        decimals = max(3, 1 - int(np.floor(np.log10(abs(logs[0] - logs[1])))))
        ours, theirs = (f"{np.exp(log):.{decimals}f}" for log in logs)
        ratios.append(f"{term} (a ratio of {ours} against {theirs})")
    warnings, agreed = [], "gave much the same total effects"
    if ratios:
        agreed = f"disagreed on {listed(ratios)}"
        warnings.append(
            f"The joint and the direct model disagree on the total effect of {listed(ratios)}. "
            "The direct model assumes less, as matters when a time limit caps the total or the "
            "tail is heavy."
        )
    meanings = [text for part, text in PARTS.items() if part in set(effects["part"])]
    return {
        "log_scale": True,
        "measure": measure_of(study),
        "warnings": warnings,
        "cross_checks": [f"A direct gamma regression of the totals {agreed}."] * bool(len(both)),
        "effects_note": f"Parts: {'; '.join(meanings)}. A change in the total is that of an "
        f"average unit{f', each at its own {study.data.exposure}' * bool(study.data.exposure)}.",
        "tables": [_side_by_side(study, effects).record()],
    }


def _side_by_side(study: SumsStudy, effects: pd.DataFrame) -> Listing:
    """The first fit's ratios, with every other fit's for the total."""
    first = effects["fit"].iloc[0]
    columns = {"Count": (first, "frequency"), "Magnitude": (first, "magnitude")}
    for fit in effects["fit"].unique():
        columns["Total" if fit == first else f"Total, {fit.replace('_', ' ')}"] = fit, "total"
    cells = effects.set_index(["fit", "part", "term"])[["mean", "lower", "upper"]]
    texts = {key: with_interval(*row) for key, *row in np.exp(cells.clip(upper=700)).itertuples()}
    terms = effects.loc[effects["fit"] == first, "term"].unique()
    rows = [[term, *(texts.get((*key, term), "") for key in columns.values())] for term in terms]
    caption = (
        f"Ratios, with {percent(study.interval)} intervals. The intercept's row holds expected "
        "values at the reference levels, with numeric predictors at their means"
        + f" and {study.data.exposure} 1" * bool(study.data.exposure)
        + f" (magnitudes and totals in {measure_of(study)})."
    )
    return Listing("ratios", "effects", caption, pd.DataFrame(rows, columns=["Term", *columns]))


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


def _notes(study: SumsStudy, model: SumsModel, posterior: Posterior) -> list[str]:
    spec, has_empty = model.frequency.spec, not model.observed.n.all()
    title = description.count_title(model.frequency.family, bool(spec.hurdle), spec.truncated)
    notes = [f"Counts are {title}."]
    if others := posterior.record["count_candidates"][1:]:
        margins = "; ".join(
            description.count_title(
                c["family"],
                c["hurdle"] and (has_empty or bool(study.frequency.wants_hurdle)),
                c["hurdle"] or not study.data.units,
            )
            + f", by {c['aic_above_best']:.1f}"
            for c in others
        )
        notes[0] += f" That had the lowest AIC in quick approximate fits, ahead of: {margins}."
    if not study.data.units:
        notes.append("There is no units table, so effects are among units with at least one event.")
    if not study.dependence:
        notes.append("Count and magnitude are taken to be independent.")
    elif reason := why_no_kappa(model.observed):
        notes.append(f"Magnitude cannot depend on the count here, because {reason}.")
    if reason := why_no_unit_effect(study, model.observed):
        notes.append(f"There is no separate unit effect on magnitudes, because {reason}.")
    return notes
