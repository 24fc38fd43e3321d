"""Sampling signal detection, in effective samples a CPU second"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.harness import SEED, Cells, Effort
from benchmarks.installs import PEERS
from benchmarks.samplers import run_brms, run_jags, run_nuts, run_ours, sampling_race

from stopsum.analysis import prepare
from stopsum.core.schema import FormulaSection, Source
from stopsum.datasets.tidy import tidy_tables
from stopsum.paths import BUNDLED_STUDIES
from stopsum.pmwg.settings import Settings
from stopsum.sdt.model import SdtModel
from stopsum.sdt.particles import fit_pmwg
from stopsum.sdt.schema import SdtSampler, SdtStudy
from stopsum.study import load_study

WORDS, BLOCKS = ("hf", "lf", "vlf"), ("w", "nw")
START = [3, 3, 2, 1, 2]


def _study(name: str) -> SdtStudy:
    study = load_study(BUNDLED_STUDIES / f"{name}.yaml")
    assert isinstance(study, SdtStudy)
    return study


def _model(study: SdtStudy, **changes: Any) -> SdtModel:
    study = study.model_copy(update=changes)
    return SdtModel(study, prepare(study).counts)


def _lexical_decision(effort: Effort) -> Iterator[Cells]:
    """Both peers get the cell counts. The criteria enter with a minus sign, as ours do."""
    study = _study("lexical_decision")
    counts = prepare(study).counts
    cells = counts.assign(trials=counts["n"], yes=counts["n"] * (counts["resp"] == "W"))
    cells = cells.groupby(["subject", "stim", "condition"], as_index=False)[["trials", "yes"]].sum()
    cells = cells.assign(**{level: 1 * (cells["stim"] == level) for level in WORDS})
    cells = cells.assign(**{level: -1 * (cells["condition"] == level) for level in BLOCKS})

    data = {name: cells[name].to_numpy() for name in ("yes", "trials")}
    data |= {"x": cells[[*WORDS, *BLOCKS]].to_numpy(), "person": cells["subject"].array.codes + 1}
    # From equal starts for everyone, JAGS's covariance collapses and it stops.
    starts = np.random.default_rng(SEED).normal(START, 0.5, (cells["subject"].nunique(), 5))
    jags = run_jags(
        effort,
        20_000,
        model=(PEERS / "lexical_decision.jags").read_text(),
        data=data | {"zeros": np.zeros(5), "identity": np.eye(5)},
        inits={"group_mean": START, "own": starts},
        monitored=["group_mean", "group_sd", "correlation"],
    )
    model, compared = _model(study), (range(5), jags.draws["group_mean"])
    for method, ours in (
        ("Stan", run_nuts(model, effort)),
        ("PMwG", run_ours(partial(fit_pmwg, model, Settings()), effort)),
    ):
        yield sampling_race(f"Lexical decision, {method}", "JAGS", ours, jags, 2, compared)

    # brms cannot take the Huang-Wand prior, so both sides have half-normal SDs and LKJ(2).
    priors = {
        "sensitivity": {f"stim[{level}]": "normal(0, 1)" for level in WORDS},
        "criterion": {f"condition[{level}]": "normal(0, 1)" for level in BLOCKS},
    }
    ours = run_nuts(_model(study, priors=priors, sampler=SdtSampler()), effort)
    brms = run_brms("brms_lexical_decision.R", cells, effort, iterations=2000)
    compared = range(5), brms.draws["b"]
    yield sampling_race("Lexical decision, Stan", "brms", ours, brms, 2, compared)


def _crossed_ratings(people: int, words: int, effort: Effort) -> Cells:
    """brms cannot let the gaps between thresholds vary by person, so neither side does."""
    trials, study = tidy_tables("people_and_items")["trials"], _study("people_and_items")
    trials = trials[(trials["participant"] < people) & (trials["word"] < words)]
    with tempfile.TemporaryDirectory() as folder:
        trials.to_csv(file := Path(folder, "trials.csv"), index=False)
        data = study.data.model_copy(update={"trials": Source(path=str(file))})
        ours = run_nuts(_model(study, data=data, thresholds=FormulaSection()), effort)
    brms = run_brms("brms_crossed_ratings.R", trials, effort, inits=0)
    # d', C (the middle threshold) and the log SD ratio.
    draws = np.c_[brms.draws["b"], brms.draws["b_Intercept"][:, 2], -brms.draws["b_disc"]]
    work = f"Ratings of {people} people by {words} words"
    return sampling_race(work, "brms", ours, brms, 5, ([0, 1, -1], draws))


def run(effort: Effort) -> Iterator[Cells]:
    yield from _lexical_decision(effort)
    yield _crossed_ratings(*effort.size((20, 100), (10, 40)), effort)
