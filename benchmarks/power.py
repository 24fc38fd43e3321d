"""The power study, in replicates a CPU second"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from benchmarks.harness import Cells, Effort, race, timed
from benchmarks.installs import rscript

from stopsum.classical.paper_power import replicates
from stopsum.classical.paper_power.cells import RUNS, Batch

BATCH = Batch("lognormal", 100, 0.5)
MODELS = [("frequency", "negative binomial"), ("magnitude", "lognormal"), ("total", "lognormal")]


def run(effort: Effort) -> Iterator[Cells]:
    """Ours also draws the data and fits the two gamma models."""
    ours, theirs = effort.size((RUNS, 100), (1000, 10))
    seconds = [timed(lambda: replicates.estimates(BATCH, ours))[1] for _ in range(effort.repeats)]
    studies = replicates.simulate(BATCH, theirs, np.random.default_rng(1))
    cells = np.indices(studies.histogram.shape).reshape(3, -1).T
    units = pd.DataFrame(cells.repeat(studies.histogram.ravel(), 0), columns=["run", "group", "n"])
    events = units.loc[units.index.repeat(units["n"])].reset_index(names="person")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "units.csv"), Path(folder, "events.csv")
        units.to_csv(files[0], index=False)
        events.assign(magnitude=studies.magnitudes).to_csv(files[1], index=False)
        peer = [json.loads(rscript("power_loop.R", *files)) for _ in range(effort.repeats)]
    fits = replicates.fit(studies)
    found = np.array([[fits[m].coefficients[:, 1], fits[m].errors[:, 1]] for m in MODELS])
    expected = np.array(peer[0]["found"]).transpose(1, 2, 0)
    apart = (np.abs(found - expected) / expected[:, 1:]).max()
    yield race(
        "A replicate of 100 people a group",
        "R's glm.nb, lmer and lm",
        [ours / spent for spent in seconds],
        [theirs / run["seconds"] for run in peer],
        200,
        f"within {apart:.0e} standard errors",
        apart < 1e-3,
    )
