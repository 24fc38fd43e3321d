"""The PMwG tutorial's log-likelihoods and posterior for the lexical decision data."""

from collections.abc import Iterator

import numpy as np

from stopsum.core.prepared import load_prepared
from stopsum.paths import BUNDLED_STUDIES, StudyFiles
from stopsum.reproduce.result import Result, estimates, judged, near
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy
from stopsum.study import load_study

NAME = "lexical_decision"
TOLERANCE = 0.03
# The tutorial's name, ours, and the group mean and SD from the R package pmwg.
PARAMETERS = [
    ("C.w", "criterion", "condition[w]", 1.071, 0.365),
    ("C.nw", "criterion", "condition[nw]", 1.899, 0.202),
    ("HF.d", "sensitivity", "stim[hf]", 3.447, 0.529),
    ("LF.d", "sensitivity", "stim[lf]", 2.804, 0.615),
    ("VLF.d", "sensitivity", "stim[vlf]", 2.318, 0.540),
]
LOG_LIKELIHOODS = {(1, 0.5, 3, 1.8, 0.7): -30801.71, (1, 0.8, 2.7, 1.8, 1.3): -22168.95}


def results() -> Iterator[Result]:
    study = load_study(BUNDLED_STUDIES / f"{NAME}.yaml")
    assert isinstance(study, SdtStudy)
    counts = load_prepared(StudyFiles(NAME), study.factors).counts
    yield near("Rows of the count table", len(counts), 304, 0)
    yield near("Rows with no trial", (counts["n"] == 0).sum(), 7, 0)
    shown = list(counts.query("condition == 'nw' and stim == 'hf' and resp == 'NW'")["n"][:6])
    printed = [1, 2, 11, 0, 6, 9]
    yield judged("Its first six rows", str(printed), str(shown), shown == printed)

    model = SdtModel(study, counts)
    hierarchy = model.hierarchy
    at = [hierarchy.coefficient_names.index((part, term)) for _, part, term, *_ in PARAMETERS]
    for values, log_likelihood in LOG_LIKELIHOODS.items():
        columns = np.zeros(hierarchy.n_columns)
        columns[at] = np.log(values)
        ours = float(model.log_likelihood(hierarchy.predictor(columns)))
        yield near(f"Log-likelihood at the log of {values}", ours, log_likelihood, 0.005)

    fits = {fit: estimates(NAME, "parameters", fit)["mean"] for fit in ("stan", "pmwg")}
    for name, part, term, mean, sd in PARAMETERS:
        for what, row, published in (
            (f"Group mean of {name}", f"{part} {term}", mean),
            (f"Group SD of {name}", f"{part} sd({term} | subject)", sd),
        ):
            stan, pmwg = (means[row] for means in fits.values())
            yield near(f"{what}, by Stan", stan, published, TOLERANCE)
            yield near(f"{what}, by PMwG", pmwg, published, TOLERANCE)
            yield near(f"{what}, PMwG less Stan", pmwg - stan, 0, TOLERANCE)
    largest = (fits["pmwg"] - fits["stan"]).filter(regex="^groups cor").abs().max()
    yield near("The ten correlations, PMwG against Stan: largest gap", largest, 0, TOLERANCE)
