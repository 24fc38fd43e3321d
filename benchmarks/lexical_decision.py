"""The yes/no model on the lexical decision data's cell counts."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from benchmarks.harness import Row, run_brms, smallest_ess, timed

from stopsum.analysis import prepare
from stopsum.core.prepared import Prepared
from stopsum.paths import BUNDLED_STUDIES
from stopsum.sdt.fit import fit
from stopsum.sdt.schema import SdtSampler, SdtStudy
from stopsum.study import load_study


@cache
def lexical_study() -> tuple[SdtStudy, Prepared]:
    study = load_study(BUNDLED_STUDIES / "lexical_decision.yaml")
    assert isinstance(study, SdtStudy)
    return study, prepare(study)


@cache
def brms_fit(quick: bool) -> tuple[np.ndarray, float]:
    """brms's group means, and its effective samples a CPU second."""
    counts = lexical_study()[1].counts
    cells = counts.assign(trials=counts["n"], yes=counts["n"] * (counts["resp"] == "W"))
    cells = cells.groupby(["subject", "stim", "condition"], as_index=False)[["trials", "yes"]].sum()
    with tempfile.TemporaryDirectory() as folder:
        cells.to_csv(data := Path(folder, "cells.csv"), index=False)
        names = ["b", "sd_1", "cor_1"]
        theirs = run_brms("brms_lexical_decision.R", data, names, 4, 200 if quick else 2000)
    return theirs.draws["b"].mean(axis=(0, 1)), theirs.speed


def run(quick: bool = False) -> list[Row]:
    study, prepared = lexical_study()
    # brms cannot take the Huang-Wand prior, so both sides have half-normal SDs and LKJ(2).
    priors = {
        "sensitivity": {f"stim[{level}]": "normal(0, 1)" for level in ("hf", "lf", "vlf")},
        "criterion": {f"condition[{level}]": "normal(0, 1)" for level in ("w", "nw")},
    }
    study = study.model_copy(update={"priors": priors, "sampler": SdtSampler()})
    (ours, _), seconds = timed(lambda: fit(study, prepared, "stan", cores=2))
    means, speed = brms_fit(quick)
    gap = np.abs(ours.pooled_coefficients.mean(axis=0) - means).max()
    return [
        Row(
            "lexical decision, Stan",
            "brms",
            "effective samples a CPU second",
            smallest_ess(ours.population) / seconds,
            speed,
            4,
            f"group means within {gap:.3f}",
            gap < 0.03,
        )
    ]
