"""Simulated data sets. The replicas follow Smithson and Shou (2014) in size and printed effects.

The paper's own data could not be found, so the replicas test recovery and not its findings.
Values that it does not print are our own.
"""

import itertools

import numpy as np
import pandas as pd

from stopsum.core.seeds import study_rng
from stopsum.core.truth import true_values
from stopsum.datasets.public import Tidy
from stopsum.paths import BUNDLED_STUDIES
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy
from stopsum.study import load_study
from stopsum.sums.schema import SumsStudy
from stopsum.sums.simulate import as_tables, blank_model, invent

TRUTH: dict[str, dict[str, float]] = {
    "portal_gaze": {
        "frequency Intercept": np.log(32),
        "frequency condition[left]": 0.135,
        "frequency condition[right]": 0.020,
        "frequency log(dispersion)": np.log(0.22),
        "magnitude Intercept": 5.51,
        "magnitude condition[left]": 0.111,
        "magnitude condition[right]": 0.098,
        "magnitude log(dispersion)": np.log(0.5),
        "magnitude log(unit_sd)": np.log(0.23),
    },
    "charity_choice": {
        "frequency Intercept": np.log(45),
        "frequency similarity[high]": -0.069,
        "frequency log(dispersion)": np.log(0.7),
        "magnitude Intercept": 6.9,
        "magnitude similarity[high]": 0.306,
        "magnitude log(dispersion)": np.log(0.7),
        "magnitude log(unit_sd)": np.log(0.65),
    },
    "card_sampling": {
        "frequency Intercept": 3.25,
        "frequency deck[means]": -0.093,
        "frequency log(dispersion)": np.log(8**-0.5 - 0.01),
        "magnitude Intercept": 6.6,
        "magnitude prime[strategic]": 0.2,
        "magnitude prime[reflective]": 0.2,
        "magnitude avoidance": 0.1,
        "magnitude log(dispersion)": np.log(0.5),
        "magnitude log(unit_sd)": np.log(0.15),
        "frequency sd(Intercept | participant)": 0.5,
        "magnitude sd(Intercept | participant)": 0.3,
        "groups cor(frequency Intercept, magnitude Intercept | participant)": -0.4,
    },
    "advertisement_gaze": {
        "frequency Intercept": 1.2,
        "frequency element[text]": -0.3,
        "frequency element[brand]": -1.0,
        "frequency log(surface)": 0.4,
        "magnitude Intercept": np.log(230),
        "magnitude element[text]": -0.1,
        "magnitude element[brand]": 0.05,
        "frequency sd(Intercept | participant)": 0.4,
        "frequency sd(element[text] | participant)": 0.3,
        "frequency sd(element[brand] | participant)": 0.2,
        "frequency sd(log(surface) | participant)": 0.1,
        "magnitude sd(Intercept | participant)": 0.2,
        "magnitude sd(element[text] | participant)": 0.1,
        "magnitude sd(element[brand] | participant)": 0.1,
    },
    "word_memory": {
        "sensitivity Intercept": 1.0,
        "sensitivity encoding[deep]": 0.6,
        "criterion Intercept": 0.7,
        "sensitivity sd(Intercept | participant)": 0.4,
        "sensitivity sd(encoding[deep] | participant)": 0.25,
        "criterion sd(Intercept | participant)": 0.3,
        "groups cor(sensitivity Intercept, criterion Intercept | participant)": 0.4,
    },
}


def crossed(**columns: int | list[str]) -> pd.DataFrame:
    """Every combination of levels. A number stands for that many ids."""
    levels = {
        name: [str(i + 1) for i in range(given)] if isinstance(given, int) else given
        for name, given in columns.items()
    }
    frame = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return frame.astype({name: pd.CategoricalDtype(values) for name, values in levels.items()})


def assigned(ids: pd.Series, levels: list[str]) -> pd.Categorical:
    """Levels dealt out in turn, one to an id."""
    return pd.Categorical.from_codes(ids.cat.codes % len(levels), levels)


def _replica(
    name: str, units: pd.DataFrame, rng: np.random.Generator, changes: dict | None = None
) -> Tidy:
    study = load_study(BUNDLED_STUDIES / f"{name}.yaml")
    assert isinstance(study, SumsStudy)
    return as_tables(study, invent(blank_model(study, units), TRUTH[name] | (changes or {}), rng))


def portal_gaze() -> Tidy:
    units = crossed(participant=57)
    units["condition"] = assigned(units["participant"], ["control", "left", "right"])
    return _replica("portal_gaze", units, study_rng(1, "portal_gaze"))


def charity_choice() -> Tidy:
    units = crossed(participant=120)
    units["similarity"] = assigned(units["participant"], ["low", "high"])
    return _replica("charity_choice", units, study_rng(1, "charity_choice"))


def card_sampling(people: int = 134, seed: int = 1, more_events: float = 1) -> Tidy:
    rng = study_rng(seed, "card_sampling")
    units = crossed(participant=people, frame=["loss", "gain"], deck=["variances", "means"])
    person = units["participant"].cat.codes
    units["round"] = crossed(participant=people, round=4)["round"]
    units["prime"] = assigned(units["participant"], ["control", "strategic", "reflective"])
    units[["aversion", "avoidance"]] = rng.normal(size=(people, 2)).round(2)[person]
    rate = TRUTH["card_sampling"]["frequency Intercept"] + np.log(more_events)
    return _replica("card_sampling", units, rng, {"frequency Intercept": rate})


def advertisement_gaze() -> Tidy:
    rng = study_rng(1, "advertisement_gaze")
    units = crossed(participant=185, advertisement=48, element=["pictorial", "text", "brand"])
    units["surface"] = np.tile(rng.lognormal(0, 0.5, 48 * 3).round(1) + 0.1, 185).round(1)
    return _replica("advertisement_gaze", units, rng)


def word_memory() -> Tidy:
    study, rng = load_study(BUNDLED_STUDIES / "word_memory.yaml"), study_rng(1, "word_memory")
    assert isinstance(study, SdtStudy)
    cells = crossed(participant=24, word=["new", "old"], encoding=["shallow", "deep"], said=["old"])
    cells.loc[cells["word"] == "new", "encoding"] = None
    model = SdtModel(study, cells.assign(n=40))
    values = true_values(model.hierarchy, TRUTH["word_memory"], rng)
    yes = model.simulate(model.hierarchy.predictor(values), rng)[:, 1]
    trials = model.cells.loc[model.cells.index.repeat(model.trials)]
    is_yes = trials.groupby(level=0).cumcount() < yes[trials.index]
    return {"trials": trials.assign(said=np.where(is_yes, "old", "new"))}
