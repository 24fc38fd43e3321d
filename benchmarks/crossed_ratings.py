"""Unequal-variance ratings of people crossed with words.

brms cannot let the gaps between thresholds vary by person under a shared distribution, so on
both sides they are the same for everyone. brms's default run on all the trials would take hours:
it gets short chains there, and its default length on a corner of the data.
"""

import tempfile
from pathlib import Path

import numpy as np
from benchmarks.harness import Row, run_brms, smallest_ess, timed

from stopsum.analysis import prepare
from stopsum.core.schema import FormulaSection, Source
from stopsum.datasets.tidy import tidy_tables
from stopsum.paths import BUNDLED_STUDIES
from stopsum.sdt.fit import fit
from stopsum.sdt.schema import SdtSampler, SdtStudy
from stopsum.study import load_study

CHAINS = 2
VARIABLES = ["b", "b_disc", "b_Intercept", "sd_1", "sd_2", "cor_1", "cor_2"]


def compare(people: int, words: int, iterations: int, draws: int) -> Row:
    """On the first people and words, with brms's iterations and our kept draws a chain."""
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
        theirs, their_seconds = run_brms(
            "brms_crossed_ratings.R", file, VARIABLES, CHAINS, iterations, inits=0
        )

    # d', C (the middle threshold) and the log SD ratio.
    own = ours.pooled_coefficients[:, [0, 1, -1]]
    peer = np.c_[
        theirs["b"].ravel(), theirs["b_Intercept"][..., 2].ravel(), -theirs["b_disc"].ravel()
    ]
    gap = (np.abs(own.mean(axis=0) - peer.mean(axis=0)) / own.std(axis=0)).max()
    return Row(
        f"{len(trials):,} crossed ratings, brms at {CHAINS} x {iterations:,} iterations",
        "brms",
        "effective samples a CPU second",
        smallest_ess(ours.population) / seconds,
        smallest_ess(np.concatenate(list(theirs.values()), axis=-1)) / their_seconds,
        3,
        f"d', C and the SD ratio within {gap:.2f} posterior SDs",
        gap < 1,
    )


def run(quick: bool = False) -> list[Row]:
    if quick:
        return [compare(10, 40, 300, 200)]
    return [compare(20, 100, 2000, 1000), compare(97, 480, 160, 400)]
