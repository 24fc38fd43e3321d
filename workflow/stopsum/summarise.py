"""From a study's fits to its tables of effects and parameters, and what the report needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from stopsum import RESULTS_FORMAT
from stopsum.core.diagnostics import shortfalls, summarise_draws
from stopsum.core.findings import Draws, Findings
from stopsum.core.posterior import Posterior, population_names
from stopsum.core.prepared import Prepared
from stopsum.core.schema import Study
from stopsum.study import stage

TRACED = 8
TRACE_POINTS = 250


@dataclass(frozen=True)
class Summary:
    effects: pd.DataFrame
    parameters: pd.DataFrame
    record: dict[str, Any]


def summarise(study: Study, prepared: Prepared, posteriors: dict[str, Posterior]) -> Summary:
    model = stage(study, "summary")
    effects, parameters, fits = {}, {}, {}
    for name, posterior in posteriors.items():
        found: Findings = model.findings(study, prepared, name, posterior)
        names = population_names(found.hierarchy)
        own = summarise_draws(names, posterior.population, study.interval)
        effects[name] = _table(found.effects, posterior, study)
        parameters[name] = pd.concat([own, _table(found.derived, posterior, study)])
        worst = own["ess_bulk"].fillna(0).nsmallest(TRACED).index.sort_values()
        stride = -(-posterior.shape[1] // TRACE_POINTS)
        fits[name] = posterior.record | {
            "title": found.title,
            "shortfalls": shortfalls(posterior.record["convergence"]),
            "notes": found.notes,
            "warnings": found.warnings,
            "details": found.details,
            "trace_stride": stride,
            "traces": {" ".join(names[at]): posterior.population[:, ::stride, at] for at in worst},
        }
    effect_table, parameter_table = (
        pd.concat(tables, names=["fit"]).reset_index("fit").reset_index(drop=True)
        for tables in (effects, parameters)
    )
    record = {
        "format_version": RESULTS_FORMAT,
        "interval": study.interval,
        "data": prepared.record,
        "fits": fits,
        "effects": effect_table.to_dict("records"),
        "parameters": parameter_table.to_dict("records"),
    }
    return Summary(effect_table, parameter_table, record | model.overall(study, effect_table))


def _table(draws: Draws, posterior: Posterior, study: Study) -> pd.DataFrame | None:
    if not draws:
        return None
    stacked = np.stack(list(draws.values()), axis=-1).reshape(*posterior.shape, -1)
    return summarise_draws(list(draws), stacked, study.interval)
