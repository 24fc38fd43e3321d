"""Unequal-variance ratings of people crossed with words.

brms cannot let the gaps between thresholds vary by person under a shared distribution, so on
both sides they are the same for everyone. brms would take hours on all the trials, so it runs in
full on a corner of them. On all of them only its gradient is timed, and it is credited with the
effective samples a gradient that it reached on the corner.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.harness import BrmsRun, Row, run_brms, smallest_ess, timed

from stopsum.analysis import prepare
from stopsum.core.posterior import Posterior
from stopsum.core.schema import FormulaSection, Source
from stopsum.datasets.tidy import tidy_tables
from stopsum.paths import BUNDLED_STUDIES
from stopsum.sdt.fit import fit
from stopsum.sdt.schema import SdtSampler, SdtStudy
from stopsum.study import load_study

CHAINS = 2
VARIABLES = ["b", "b_disc", "b_Intercept", "sd_1", "sd_2", "cor_1", "cor_2"]
UNIT = "effective samples a CPU second"


def _both(
    people: int, words: int, draws: int, **brms: Any
) -> tuple[str, Posterior, float, BrmsRun]:
    """On the first people and words: their title, our fit and its speed, and brms's run."""
    trials = tidy_tables("people_and_items")["trials"]
    trials = trials[(trials["participant"] < people) & (trials["word"] < words)]
    study = load_study(BUNDLED_STUDIES / "people_and_items.yaml")
    assert isinstance(study, SdtStudy)
    with tempfile.TemporaryDirectory() as folder:
        trials.to_csv(file := Path(folder, "trials.csv"), index=False)
        changes = {
            "data": study.data.model_copy(update={"trials": Source(path=str(file))}),
            "thresholds": FormulaSection(),
            # Set in full, so that a short run is not repeated with more effort.
            "sampler": SdtSampler(chains=CHAINS, warmup=150, draws=draws, adapt_delta=0.8),
        }
        study = study.model_copy(update=changes)
        prepared = prepare(study)
        (ours, _), seconds = timed(lambda: fit(study, prepared, "stan", cores=CHAINS))
        theirs = run_brms(
            "brms_crossed_ratings.R", file, VARIABLES, CHAINS, inits=0, save_warmup=True, **brms
        )
    return f"{len(trials):,} crossed ratings", ours, smallest_ess(ours.population) / seconds, theirs


def run(quick: bool = False) -> Iterator[Row]:
    size = (10, 40) if quick else (20, 100)
    title, ours, speed, corner = _both(*size, draws=1000, iterations=300 if quick else 1000)
    # d', C (the middle threshold) and the log SD ratio.
    own, means = ours.pooled_coefficients[:, [0, 1, -1]], corner.draws
    peer = [means["b"].mean(), means["b_Intercept"][..., 2].mean(), -means["b_disc"].mean()]
    gap = (np.abs(own.mean(axis=0) - peer) / own.std(axis=0)).max()
    agreement = f"d', C and the SD ratio within {gap:.2f} posterior SDs"
    yield Row(title, "brms", UNIT, speed, corner.speed, 3, agreement, gap < 1)
    if not quick:
        brief = {"iterations": 40, "max_treedepth": 4, "step_size": 0.001, "adapt_delta": 0.99}
        title, _, speed, whole = _both(97, 480, draws=400, **brief)
        slower = (whole.seconds / whole.gradients) / (corner.seconds / corner.gradients)
        yield Row(title, "brms, estimated", UNIT, speed, corner.speed / slower, 3, "", True)
