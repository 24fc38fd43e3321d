"""From a study's fits to its tables of effects and parameters, and what the report needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stopsum import RESULTS_FORMAT
from stopsum.core.comparison import compare_fits
from stopsum.core.diagnostics import (
    chain_views,
    energy_histograms,
    shortfalls,
    summarise_draws,
    tail_ess,
)
from stopsum.core.findings import Draws, Findings
from stopsum.core.outliers import wild_members
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.prior_summary import prior_predictive, prior_table
from stopsum.core.schema import Study
from stopsum.core.seeds import study_rng
from stopsum.core.sensitivity import prior_sensitivity
from stopsum.study import stage

TRACED = 3


@dataclass(frozen=True)
class Summary:
    effects: pd.DataFrame
    parameters: pd.DataFrame
    record: dict[str, Any]


def summarise(
    study: Study,
    prepared: Prepared,
    posteriors: dict[str, Posterior],
    thorough: bool = True,
    cores: int = 1,
) -> Summary:
    """`thorough` adds the comparison of models, prior sensitivity and the prior predictive."""
    model = stage(study, "summary")
    found: dict[str, Findings] = {}
    effects, parameters, fits = {}, {}, {}
    for name, posterior in posteriors.items():
        findings = found[name] = model.findings(study, prepared, name, posterior)
        own = _table(findings.hierarchy.population_names, posterior.population, study)
        effects[name] = _table_of(findings.effects, posterior, study)
        parameters[name] = pd.concat([own, _table_of(findings.derived, posterior, study)])
        fits[name] = _fit_record(findings, posterior, own, effects[name])
    effect_table, parameter_table = (
        pd.concat(tables, names=["fit"]).reset_index("fit").reset_index(drop=True)
        for tables in (effects, parameters)
    )
    sound = {name: findings for name, findings in found.items() if not fits[name]["shortfalls"]}
    record = {
        "format_version": RESULTS_FORMAT,
        "interval": study.interval,
        "data": prepared.record,
        "fits": fits,
        "effects": effect_table.to_dict("records"),
        "parameters": parameter_table.to_dict("records"),
        "tables": [],
        "comparison": {"sentences": [], "loo": []},
        "prior_predictive": [],
    } | model.overall(study, effect_table)
    if len(sound) < len(found):
        record["warnings"], record["cross_checks"] = [], []  # they set fits against each other
    record["tables"] += [table.record() for findings in found.values() for table in findings.tables]
    name, primary = next(iter(found.items()))
    if primary.prior:
        record["tables"].append(prior_table(primary).record())
    if name in sound:
        fits[name]["warnings"] += wild_members(primary.hierarchy, posteriors[name])
    if thorough:
        record["prior_predictive"] = prior_predictive(primary, study_rng(study.seed, "prior"))
    if thorough and name in sound:
        _compare(record, sound, posteriors, study.seed, cores)
    tables = (table.drop(columns="ess_tail") for table in (effect_table, parameter_table))
    return Summary(next(tables), next(tables), record)


def _compare(
    record: dict[str, Any],
    found: dict[str, Findings],
    posteriors: dict[str, Posterior],
    seed: int,
    cores: int,
) -> None:
    compared = compare_fits(found, posteriors, seed, cores)
    record["comparison"] = compared.record()
    record["warnings"] += compared.warnings
    record["tables"] += [table.record() for table in compared.tables]
    name, primary = next(iter(found.items()))
    if primary.prior:
        scores = compared.entries[name].scores if name in compared.entries else None
        table, warnings = prior_sensitivity(primary, posteriors[name], scores)
        record["tables"].append(table.record())
        record["fits"][name]["warnings"] += warnings
        record["prior_sways"] = bool(warnings)


def _fit_record(
    findings: Findings, posterior: Posterior, own: pd.DataFrame, effects: pd.DataFrame
) -> dict[str, Any]:
    worst = dict(posterior.record["convergence"])
    # Effects that are zero by construction have no diagnostics.
    worst["rhat"] = float(np.fmax(worst["rhat"], effects["rhat"].max()))
    for kind in ("ess_bulk", "ess_tail"):
        worst[kind] = float(np.fmin(worst[kind], effects[kind].min()))
    slowest = own["ess_bulk"].fillna(0).nsmallest(TRACED).index.sort_values()
    stats = posterior.stats
    return posterior.record | {
        "title": findings.title,
        "shape": posterior.shape,
        "has_groups": bool(findings.hierarchy.blocks),
        "convergence": worst,
        "shortfalls": shortfalls(worst),
        "notes": findings.notes,
        "warnings": list(findings.warnings),
        "details": findings.details,
        "sentences": findings.sentences,
        "equations": findings.equations,
        "methods": findings.methods,
        "references": findings.references,
        "chains": {
            " ".join(own.loc[at, ["part", "term"]]): chain_views(posterior.population[..., at])
            for at in slowest
        },
        "energy": energy_histograms(stats["energy"]) if "energy" in stats else None,
        "tree_depths": np.bincount(stats.get("tree_depth", np.empty(0)).astype(int).ravel()),
    }


def _table(names: list[tuple[str, str]], draws: np.ndarray, study: Study) -> pd.DataFrame:
    return summarise_draws(names, draws, study.interval).assign(ess_tail=tail_ess(draws))


def _table_of(draws: Draws, posterior: Posterior, study: Study) -> pd.DataFrame | None:
    if not draws:
        return None
    stacked = np.stack(list(draws.values()), axis=-1).reshape(*posterior.shape, -1)
    return _table(list(draws), stacked, study)
