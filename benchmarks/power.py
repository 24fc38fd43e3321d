"""One replicate of the paper's power study at 100 a group, against glm.nb, lmer and lm.

Ours also draws the data and fits the two gamma models. R is given the same data sets.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.harness import Row, rscript, timed

from stopsum.classical.paper_power import replicates
from stopsum.classical.paper_power.cells import RUNS, Batch

BATCH = Batch("lognormal", 100, 0.5)
MODELS = [("frequency", "negative binomial"), ("magnitude", "lognormal"), ("total", "lognormal")]


def run(quick: bool = False) -> list[Row]:
    ours, theirs = (1000, 10) if quick else (RUNS, 200)
    _, seconds = timed(lambda: replicates.estimates(BATCH, ours))
    studies = replicates.simulate(BATCH, theirs, np.random.default_rng(1))
    cells = np.indices(studies.histogram.shape).reshape(3, -1).T
    units = pd.DataFrame(cells.repeat(studies.histogram.ravel(), 0), columns=["run", "group", "n"])
    events = units.loc[units.index.repeat(units["n"])].reset_index(names="person")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "units.csv"), Path(folder, "events.csv")
        units.to_csv(files[0], index=False)
        events.assign(magnitude=studies.magnitudes).to_csv(files[1], index=False)
        peer = json.loads(rscript("power_loop.R", *files))
    fits = replicates.fit(studies)
    found = np.array([[fits[m].coefficients[:, 1], fits[m].errors[:, 1]] for m in MODELS])
    expected = np.array(peer["found"]).transpose(1, 2, 0)
    apart = (np.abs(found - expected) / expected[:, 1:]).max()
    return [
        Row(
            "a power replicate, 100 a group",
            "R loop of glm.nb, lmer and lm",
            "replicates a CPU second",
            ours / seconds,
            theirs / peer["seconds"],
            200,
            f"estimates and errors at most {apart:.1e} standard errors apart, in {theirs} runs",
            apart < 1e-3,
        )
    ]
