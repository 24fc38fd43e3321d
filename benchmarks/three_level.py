"""The three-level sums design, on a draw of data that no study or test uses."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.harness import Row, run_brms, smallest_ess, timed

from stopsum.core.reading import as_text
from stopsum.core.sampling import fit_model
from stopsum.core.table import Table
from stopsum.datasets.simulated import card_sampling
from stopsum.paths import BUNDLED_STUDIES
from stopsum.study import load_study
from stopsum.sums.build import frequency_spec, magnitude_spec, stated_counts
from stopsum.sums.data import Observed
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import SumsStudy
from stopsum.sums.tables import prepare


def run(quick: bool = False) -> list[Row]:
    study = load_study(BUNDLED_STUDIES / "card_sampling.yaml")
    assert isinstance(study, SumsStudy)
    events = card_sampling(people=12 if quick else 134, seed=2)["events"]
    observed = Observed.of(study, prepare(study, {"events": Table.join({"": as_text(events)})}))
    # The same model on both sides: brms has no kappa, and its counts are not truncated.
    frequency = replace(frequency_spec(study, observed, stated_counts(study)), truncated=False)
    magnitude = replace(magnitude_spec(study, observed, "gamma"), kappa=False)
    model = SumsModel(observed, frequency, magnitude)
    ours, seconds = timed(lambda: fit_model(model, study.sampler, study.seed, cores=2))

    with tempfile.TemporaryDirectory() as folder:
        events.to_csv(data := Path(folder, "events.csv"), index=False)
        names = ["b_n", "b_duration", "b_n_Intercept", "b_duration_Intercept", "shape_n"]
        names += ["shape_duration", "sd_1", "sd_2", "cor_1"]
        theirs = run_brms("brms_three_level.R", data, names, 2, 100 if quick else 1000)

    parts = (model.hierarchy.coefficients[part] for part in ("frequency", "magnitude"))
    own = np.hstack([ours.pooled_coefficients[:, part][:, 1:] for part in parts])
    other = np.concatenate([theirs.draws["b_n"], theirs.draws["b_duration"]], -1).mean(axis=(0, 1))
    gap = np.max(np.abs(own.mean(axis=0) - other) / own.std(axis=0))
    return [
        Row(
            f"three-level sums, {len(events):,} events",
            "brms",
            "effective samples a CPU second",
            smallest_ess(ours.population) / seconds,
            theirs.speed,
            100,
            f"slopes within {gap:.2f} posterior SDs",
            gap < 0.5,
        )
    ]
