"""The units of a next study with some number of people and of trials."""

import itertools

import numpy as np
import pandas as pd
from scipy.special import ndtri

from stopsum.core.design import distinct_by, is_factor, transformed, varies_within
from stopsum.core.seeds import study_rng
from stopsum.core.table import Roles, stop_on
from stopsum.errors import did_you_mean
from stopsum.sums.formulas import formulas_of
from stopsum.sums.schema import SumsStudy

ORDER = "trial order"


def predictors_of(study: SumsStudy) -> list[str]:
    formulas = formulas_of(study).values()
    return list(dict.fromkeys(column for formula in formulas for column in formula.predictors))


def stated_units(study: SumsStudy, people: int, trials: int) -> pd.DataFrame:
    """Factors are crossed and dealt out in turn. A number is standard normal in every cell.

    With `trials` at 0, a person gets each within-person cell once.
    """
    assert study.power
    predictors, within = predictors_of(study), study.power.within or []
    roles = Roles(formulas_of(study).values(), study.factors, study.data.unit)
    problems = [
        f"power.within: '{column}' is in no formula.{did_you_mean(column, predictors)}"
        for column in within
        if column not in predictors
    ]
    problems += [
        f"factors: '{column}' is in no formula.{did_you_mean(column, predictors)}"
        for column in study.factors
        if column not in predictors
    ]
    problems += [
        f"{variable} is undefined, since a numeric predictor is drawn as a standard normal. "
        "Give the transformed value a name of its own."
        for variable in sorted(roles.variables)
        if not np.isfinite(transformed(variable, np.array([-3.0]))).all()
    ]
    stop_on([f"{study.path}: {problem}" for problem in problems])

    def cells(columns: list[str], count: int) -> pd.DataFrame:
        levels = {c: study.factors[c] for c in columns if c in study.factors}
        crossed = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
        crossed = crossed.astype({c: pd.CategoricalDtype(own) for c, own in levels.items()})
        cell = np.arange(count or len(crossed)) % len(crossed)
        frame = crossed.iloc[cell].reset_index(drop=True)
        for column in (c for c in columns if c not in levels):
            shuffled = pd.Series(study_rng(study.seed, "design", column).random(len(cell)))
            by_cell = shuffled.groupby(cell if len(cell) >= 3 * len(crossed) else 0 * cell)
            scores = ndtri((by_cell.rank() - 0.5) / by_cell.transform("size"))
            frame[column] = scores / (scores.std(ddof=0) or 1)
        return frame

    between = cells([column for column in predictors if column not in within], people)
    return _with_ids(study, between.merge(cells(within, trials), how="cross"), people)


def pilot_units(study: SumsStudy, pilot: pd.DataFrame, people: int, trials: int) -> pd.DataFrame:
    """The pilot's people and their trials, taken in turn so that cells keep their shares.

    With `trials` at 0, everyone gets the pilot's median number.
    """
    first, person = distinct_by(pilot, [study.data.person])
    predictors, sizes = predictors_of(study), np.bincount(person)
    factors = [column for column in predictors if is_factor(pilot[column])]
    between = [column for column in factors if not varies_within(pilot, column, person)]
    rng = study_rng(study.seed, "design")

    def turn(cell: np.ndarray) -> np.ndarray:
        by_cell = pd.Series(rng.random(len(cell))).groupby(cell)
        return ((by_cell.rank() - 0.5) / by_cell.transform("size")).to_numpy()

    ranked = np.argsort(turn(distinct_by(pilot.iloc[first], between)[1]), kind="stable")
    chosen = ranked[np.arange(people) % len(ranked)][:, None]
    rows = np.lexsort([turn(distinct_by(pilot, [study.data.person, *factors])[1]), person])
    place = np.arange(trials or int(np.ceil(np.median(sizes)))) % sizes[chosen]
    columns = list(dict.fromkeys([*predictors, *filter(None, [study.data.exposure])]))
    picked = rows[(sizes.cumsum() - sizes)[chosen] + place].ravel()
    return _with_ids(study, pilot[columns].iloc[picked].reset_index(drop=True), people)


def _with_ids(study: SumsStudy, units: pd.DataFrame, people: int) -> pd.DataFrame:
    person, trial = np.divmod(np.arange(len(units)), len(units) // people)
    ids = pd.Categorical.from_codes(person, [str(at + 1) for at in range(people)])
    return units.assign(**{study.data.person: ids, ORDER: trial.astype(float)})
