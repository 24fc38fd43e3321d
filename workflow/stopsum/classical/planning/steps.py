"""The jobs of a power analysis: check it, simulate each design, and compare with Bayesian fits."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from stopsum.classical.files import ClassicalFiles
from stopsum.classical.planning.scenario import Pilot, Scenario
from stopsum.classical.planning.stand_in import StandIn
from stopsum.classical.sections import open_study
from stopsum.classical.tally import tally
from stopsum.core.diagnostics import shortfalls
from stopsum.core.files import read_json, write_json
from stopsum.core.posterior import load_posterior
from stopsum.core.prepared import load_prepared, write_csv
from stopsum.core.schema import Study
from stopsum.core.wording import tails
from stopsum.errors import StopsumError
from stopsum.sums.build import CountChoice, build_model
from stopsum.sums.data import Observed
from stopsum.sums.effects import effect_draws
from stopsum.sums.schema import SumsStudy

MOST_FAILED = 0.05  # a design that fails more often is not recommended


def checked_scenarios(study: SumsStudy, pilot: Pilot | None) -> list[Scenario]:
    assert study.power
    scenarios = [Scenario(study, pilot, *design) for design in study.power.designs]
    for scenario in scenarios:
        scenario.check_size()
    return scenarios


def check_planned(study: Study) -> str:
    """Refuses, or describes, a study that has no data yet."""
    assert isinstance(study, SumsStudy)
    scenarios = checked_scenarios(study, None)
    designs = ", ".join(f"{one.people} x {one.trials}" for one in scenarios)
    return f"Power for {', '.join(scenarios[0].terms)}, at these people x trials: {designs}."


def _pilot(study: SumsStudy, files: ClassicalFiles, record: dict | None) -> Pilot | None:
    if record is None:
        return None
    observed = Observed.of(study, load_prepared(files, study.factors))
    counts = CountChoice(**record["counts"])
    return Pilot(build_model(study, observed, study.fits[0], counts), counts, record["estimates"])


def _fitted(study: SumsStudy, files: ClassicalFiles) -> dict[str, Any]:
    """The pilot's posterior means."""
    posterior = load_posterior(files.posterior(study.fits[0]))
    if "joint" not in study.variant or shortfalls(posterior.record["convergence"]):
        raise StopsumError(
            f"{study.path}: power: the pilot needs a joint fit that has converged. Keep 'joint' "
            "under variant, and raise sampler.warmup and sampler.draws."
        )
    pilot = _pilot(study, files, {"counts": posterior.record["counts"], "estimates": {}})
    assert pilot
    names = pilot.model.hierarchy.population_labels
    means = posterior.population.mean(axis=(0, 1))
    return {"counts": asdict(pilot.counts), "estimates": dict(zip(names, means, strict=True))}


def plan(path: str) -> None:
    study, files = open_study(path)
    record = None if study.is_planned else _fitted(study, files)
    scenario = checked_scenarios(study, _pilot(study, files, record))[0]
    assumed = {"parameters": scenario.stated, "counts": asdict(scenario.counts)}
    write_json(files.record("power_plan"), {"pilot": record, **assumed})


def _scenario(study: SumsStudy, files: ClassicalFiles, people: int, trials: int) -> Scenario:
    pilot = _pilot(study, files, read_json(files.record("power_plan"))["pilot"])
    return Scenario(study, pilot, people, trials)


def power_rows(scenario: Scenario) -> list[dict[str, Any]]:
    tests = StandIn(scenario)(scenario.studies(scenario.power.runs))
    design = {"people": scenario.people, "trials": scenario.trials}
    return [
        design | {"part": key[0], "term": key[1], "effect": scenario.effects[key]} | tally(*found)
        for key, found in tests.items()
    ]


def simulate_design(path: str, people: str, trials: str) -> None:
    study, files = open_study(path)
    rows = power_rows(_scenario(study, files, int(people), int(trials)))
    write_json(files.design(people, trials), rows)


def smallest(rows: pd.DataFrame, target: float) -> pd.Series | None:
    """Of one part and term: the design with the fewest units that reaches the target."""
    enough = rows[(rows["power"] >= target) & (rows["failed"] <= MOST_FAILED * rows["runs"])]
    ranked = enough.assign(units=enough["people"] * enough["trials"])
    return ranked.sort_values(["units", "people"]).iloc[0] if len(ranked) else None


def bayesian_check(scenario: Scenario, count: int, cores: int = 1) -> dict[str, Any]:
    """The first simulated studies of a design, by the stand-in and by the Bayesian fit."""
    from stopsum.core.programs import executable
    from stopsum.core.sampling import fit_model

    executable(scenario.model.program)  # so that a failed build is not counted as failed fits
    study, pairs, failed = scenario.study, [], 0
    quick = StandIn(scenario)(scenario.studies(count))
    for run, observed in enumerate(scenario.studies(count)):
        seen = observed if study.data.magnitude else replace(observed, magnitudes=None)
        try:
            if not observed.n.any():
                raise StopsumError("no event")
            model = scenario.model_of(seen)
            posterior = fit_model(model, study.sampler, study.seed + run, cores, False)
        except StopsumError:
            posterior = None
        if posterior is None or shortfalls(posterior.record["convergence"]):
            failed += 1
            continue
        draws = effect_draws(study, model, posterior.pooled_coefficients)
        for (part, term), (estimate, error, limit) in quick.items():
            lower, upper = np.quantile(draws[part, term], tails(study.interval))
            pairs.append(
                {
                    "run": run + 1,
                    "part": part,
                    "term": term,
                    "estimate": estimate[run],
                    "half_width": limit[run] * error[run],
                    "rejects": abs(estimate[run]) > limit[run] * error[run],
                    "bayesian_estimate": draws[part, term].mean(),
                    "bayesian_half_width": (upper - lower) / 2,
                    "bayesian_rejects": lower > 0 or upper < 0,
                }
            )
    design = {"people": scenario.people, "trials": scenario.trials}
    return design | {"runs": count, "failed": failed, "agreement": _agreement(pd.DataFrame(pairs))}


def _agreement(pairs: pd.DataFrame) -> list[dict[str, Any]]:
    """They agree if their intervals are alike in width, and their estimates in place."""
    found = []
    for (part, term), rows in (
        pairs.dropna().groupby(["part", "term"], sort=False) if len(pairs) else ()
    ):
        scale = rows["bayesian_half_width"].mean()
        width = rows["half_width"].mean() / scale
        apart = np.sqrt(((rows["estimate"] - rows["bayesian_estimate"]) ** 2).mean()) / scale
        found.append(
            {
                "part": part,
                "term": term,
                "compared": len(rows),
                "same_decision": (rows["rejects"] == rows["bayesian_rejects"]).sum(),
                "rejects": rows["rejects"].sum(),
                "bayesian_rejects": rows["bayesian_rejects"].sum(),
                "width": width,
                "apart": apart,
                "agrees": 0.8 <= width <= 1.25 and apart <= 0.3,
            }
        )
    return found


def conclude(path: str, cores: str) -> None:
    """Gathers the designs, and checks the one that is recommended, or else the largest."""
    study, files = open_study(path)
    power = study.power
    assert power
    table = pd.DataFrame([row for d in power.designs for row in read_json(files.design(*d))])
    check = None
    if power.check:
        rows = table[table["term"] == table["term"].iloc[0]]
        chosen = smallest(rows[rows["part"] == power.part], power.target)
        people, trials = (table.iloc[-1] if chosen is None else chosen)[["people", "trials"]]
        scenario = _scenario(study, files, int(people), int(trials))
        check = bayesian_check(scenario, power.check, int(cores))
    write_csv(files.table("power"), table, "%.6g")
    write_json(files.record("power"), {"rows": table.to_dict("records"), "check": check})
