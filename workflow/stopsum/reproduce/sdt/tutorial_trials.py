"""The log-likelihoods that the PMwG tutorial prints for its made-up trials."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stopsum.reproduce.result import Result, near
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy
from stopsum.sdt.tables import count_cells

STUDY = {
    "model": "sdt",
    "data": {
        "trials": "none",
        "stimulus": {"column": "stim", "noise": "n"},
        "response": {"column": "resp", "signal": "w"},
    },
    "sensitivity": "1",
    "criterion": "1",
}


def results() -> Iterator[Result]:
    trials = pd.DataFrame({"stim": list("wwnwnnnw"), "resp": list("wwnwnnwn")}, dtype="category")
    model = SdtModel(SdtStudy.model_validate(STUDY), count_cells(trials, ["stim"], "resp"))
    for criterion, d, printed in ((0.8, 2.0, -4.795029), (0.5, 1.2, -4.532791)):
        ours = float(model.log_likelihood(model.hierarchy.predictor(np.array([d, criterion]))))
        yield near(f"Log-likelihood at C {criterion}, d {d}", ours, printed, 5e-7)
