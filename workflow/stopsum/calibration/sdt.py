"""Simulation-based calibration of the yes/no and rating models."""

from functools import cache, partial

import numpy as np

from stopsum.calibration.case import Case, prior_ranks
from stopsum.datasets.simulated import crossed
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

PEOPLE = 12
TRIALS = 40  # of each kind, for each person
BY_PERSON = "1 + (1 | participant)"
SPREAD = "sd(Intercept | participant)"
# As wide as real studies are. The defaults also allow data sets with no error in them.
PRIORS = {
    "sensitivity": {"Intercept": "normal(1.3, 0.7)", SPREAD: "half_normal(0.5)"},
    "criterion": {"Intercept": "normal(0.6, 0.5)", SPREAD: "half_normal(0.4)"},
    "thresholds": {
        term: prior
        for gap in ("log(gap[2]): Intercept", "log(gap[3]): Intercept")
        for term, prior in (
            (gap, "normal(-0.5, 0.4)"),
            (f"sd({gap} | participant)", "half_normal(0.4)"),
        )
    },
    "variance": {
        "log(sd_ratio): Intercept": "normal(0.2, 0.25)",
        "sd(log(sd_ratio): Intercept | participant)": "half_normal(0.2)",
    },
}
DESIGNS: dict[str, tuple[str, dict]] = {
    "yes_no": ("Yes/no answers", {"signal": "4"}),
    "ratings": ("Ratings with unequal variance", {"scale": ["1", "2", "3", "4"]}),
}


@cache
def _blank(name: str) -> SdtModel:
    data = {
        "trials": "simulated",
        "stimulus": {"column": "item", "noise": "new"},
        "response": {"column": "answer"} | DESIGNS[name][1],
    }
    sections = {"sensitivity": BY_PERSON, "criterion": BY_PERSON, "priors": PRIORS}
    study = SdtStudy.model_validate({"model": "sdt", "data": data} | sections)
    cells = crossed(participant=PEOPLE, item=["new", "old"], answer=["4"])
    return SdtModel(study, cells.assign(n=TRIALS))


def _replicate(name: str, rng: np.random.Generator) -> dict[str, float]:
    blank = _blank(name)

    def refit(values: np.ndarray) -> SdtModel:
        return blank.with_counts(blank.simulate(blank.hierarchy.predictor(values), rng))

    return prior_ranks(blank, refit, rng)


CASES = {
    name: Case(title, "ranks", 250, partial(_replicate, name))
    for name, (title, _) in DESIGNS.items()
}
