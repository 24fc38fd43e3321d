"""A sums model of ours, written out for brms and for JAGS with the same priors.

brms has no kappa, so the model has none. The negative binomial's prior lacks our floor.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.installs import PEERS

from stopsum.core.design import distinct_by, varies_within
from stopsum.sums.model import SumsModel

BRMS_FAMILIES = {
    "poisson": "poisson()",
    "negative_binomial": "negbinomial()",
    "gamma": 'Gamma("log")',
    "lognormal": "lognormal()",
}
BRMS_ARGUMENTS = {
    "occurrence": 'resp = "n", dpar = "hu"',
    "frequency": 'resp = "n"',
    "magnitude": 'resp = "z"',
}
# By event, as the model is stated; and collapsed by hand, as stopsum does it.
JAGS_MAGNITUDES = {
    ("gamma", False): """
        for (u in 1:units) { gamma_rate[u] <- precision / exp(location[u]) }
        for (i in 1:length(z)) { z[i] ~ dgamma(precision, gamma_rate[unit[i]]) }""",
    ("lognormal", False): """
        for (i in 1:length(log_z)) { log_z[i] ~ dnorm(location[unit[i]], precision) }""",
    ("gamma", True): """
        for (u in 1:units) {
          total[u] ~ dgamma(n[u] * precision, precision / exp(location[u]))
          shares[u] <- loggam(n[u] * precision) + precision * n[u] * (mean_log[u] - log(total[u]))
        }
        zero ~ dpois(1e6 + sum(n) * loggam(precision) - sum(shares))""",
    ("lognormal", True): """
        for (u in 1:units) { mean_log[u] ~ dnorm(location[u], n[u] * precision) }
        squares ~ dgamma((sum(n) - units) / 2, precision / 2)""",
}


def for_brms(model: SumsModel) -> tuple[pd.DataFrame, str]:
    """A row for each unit and then one for each event, and the R code that brms_sums.R runs."""
    observed, hierarchy, spec = model.observed, model.hierarchy, model.magnitude.spec
    size, events = len(observed.n), np.arange(observed.n.sum())
    unit = np.r_[np.arange(size), observed.unit_of]
    rows = observed.units.iloc[unit].reset_index(drop=True)
    if observed.has_event_columns:
        rows = observed.event_frame(unit, np.r_[np.zeros(size, int), events])
    is_unit = np.arange(len(unit)) < size
    z = np.r_[np.ones(size), np.asarray(observed.magnitudes)]
    data = pd.DataFrame({"unit": unit, "counted": 1 * is_unit, "n": rows["n"], "z": z})
    data["measured"] = 1 - data["counted"]

    def terms(prefix: str, matrix: np.ndarray) -> str:
        names = [f"{prefix}{at}" for at in range(1, matrix.shape[1])]
        data[names] = matrix[:, 1:]
        return " + ".join(["1", *names])

    formulas, priors = {}, ['prior(lkj(2), class = "cor")'] * bool(hierarchy.blocks)
    centres = []
    for part in filter(hierarchy.parts.__contains__, BRMS_ARGUMENTS):
        formulas[part] = terms(part, hierarchy.designs[part].matrix(rows))
        own, sign = hierarchy.parts[part].prior, -1 if part == "occurrence" else 1
        texts = {"b": f"normal(0, {own.slope_scale})"}
        texts["Intercept"] = f"normal({part}_centre, {own.intercept_scale})"
        centres.append(f'stanvar({sign * own.location}, "{part}_centre")')
        for at, block in enumerate(hierarchy.blocks):
            data[f"group{at}"] = block.level_of(rows)
            varying = terms(f"{part}by{at}x", block.designs[part].matrix(rows))
            formulas[part] += f" + ({varying} | block{at} | group{at})"
            texts["sd"] = f"normal(0, {own.group_scale})"
        priors += [f'prior({t}, class = "{c}", {BRMS_ARGUMENTS[part]})' for c, t in texts.items()]

    priors.append('prior(lognormal(-1.386, 1.25), class = "sd", resp = "z", group = "unit")')
    if spec.family == "gamma":
        priors.append('prior(lognormal(1.022, 2.5), class = "shape", resp = "z")')
    else:
        priors.append('prior(lognormal(-0.511, 1.25), class = "sigma", resp = "z")')
    if model.frequency.family == "negative_binomial":
        priors.append('prior(lognormal(1.386, 2.5), class = "shape", resp = "n")')
    counts = f"family = {BRMS_FAMILIES[model.frequency.family]}"
    if "occurrence" in formulas:
        counts = f"hu ~ {formulas['occurrence']}, family = hurdle_negbinomial()"
    return data, (
        f"model <- bf(n | subset(counted) ~ {formulas['frequency']}, {counts}) + "
        f"bf(z | subset(measured) ~ {formulas['magnitude']} + (1 | unit), "
        f"family = {BRMS_FAMILIES[spec.family]}); priors <- {' + '.join(priors)}; "
        f"centres <- {' + '.join(centres)}"
    )


def for_jags(model: SumsModel, collapsed: bool) -> dict[str, Any]:
    """The three-level model, with the same predictors in both parts and those of people first."""
    observed, hierarchy = model.observed, model.hierarchy
    first, owner = distinct_by(observed.units, hierarchy.blocks[0].grouping)
    x = pd.DataFrame(hierarchy.designs["frequency"].matrix(observed.units)[:, 1:])
    x -= x.mean()
    within = np.array([varies_within(x, column, owner) for column in x])
    z, unit = np.asarray(observed.magnitudes), observed.unit_of
    mean_log = np.bincount(unit, np.log(z)) / observed.n
    centre = [hierarchy.parts[part].prior.location for part in ("frequency", "magnitude")]
    magnitudes = JAGS_MAGNITUDES[model.magnitude.spec.family, collapsed]
    data = {"z": z, "log_z": np.log(z), "unit": unit + 1, "total": observed.total, "zero": 0}
    data |= {"mean_log": mean_log, "squares": ((np.log(z) - mean_log[unit]) ** 2).sum()}
    data = {name: values for name, values in data.items() if name in re.split(r"\W", magnitudes)}
    data |= {"people": len(first), "units": len(x), "owner": owner + 1, "n": observed.n}
    data |= {"of_person": x.to_numpy()[first][:, ~within], "of_unit": x.to_numpy()[:, within]}
    scales = {"person_sd": [0.5, 0.5], "count_shape": 5, "precision": 3, "unit_sd": 0.25}
    return {
        "model": (PEERS / "three_level.jags").read_text().replace("MAGNITUDES", magnitudes),
        "data": data | {"centre": centre},
        "inits": scales | {"location": mean_log},
        "monitored": ["intercept", "between", "within", "rho", *scales],
    }
