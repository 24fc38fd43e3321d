"""From a study file and its data to the model of one fit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stopsum.core.design import distinct_by
from stopsum.core.formula import Formula, Grouping, Variable
from stopsum.sums.data import Observed
from stopsum.sums.formulas import formulas_of
from stopsum.sums.frequency import FrequencySpec
from stopsum.sums.magnitude import MagnitudeSpec
from stopsum.sums.model import PublishedModel, SumsModel
from stopsum.sums.schema import SumsStudy


@dataclass(frozen=True)
class CountChoice:
    family: str
    hurdle: bool  # where no unit is empty, a hurdle that all pass: plain zero truncation


def stated_counts(study: SumsStudy) -> CountChoice:
    """What the study file says, with the negative binomial standing in for `auto`."""
    family = study.frequency.family
    hurdle = bool(study.frequency.wants_hurdle)
    return CountChoice("negative_binomial" if family == "auto" else family, hurdle)


def frequency_spec(study: SumsStudy, observed: Observed, counts: CountChoice) -> FrequencySpec:
    formulas, lag = formulas_of(study), study.frequency.autocorrelation
    has_hurdle = counts.hurdle and (study.frequency.wants_hurdle or not observed.n.all())
    return FrequencySpec(
        formulas["frequency"],
        counts.family,
        formulas["occurrence"] if has_hurdle else None,
        truncated=counts.hurdle or study.data.units is None,
        previous=_previous_units(observed.units, study.data.person, lag.order) if lag else None,
    )


def _previous_units(units: pd.DataFrame, person: str, order: str) -> np.ndarray:
    people = units[person].array.codes
    ranked = np.lexsort([units[order].astype(float), people])
    previous = np.full(len(units), -1)
    follows = people[ranked[1:]] == people[ranked[:-1]]
    previous[ranked[1:][follows]] = ranked[:-1][follows]
    return previous


def unit_level_groupings(formula: Formula, units: pd.DataFrame) -> list[Grouping]:
    """The groupings that give every unit an intercept of its own."""
    return [
        grouping
        for grouping, terms in formula.groups.items()
        if () in terms
        and all(column in units for column in grouping)
        and len(distinct_by(units, grouping)[0]) == len(units)
    ]


def why_no_unit_effect(study: SumsStudy, observed: Observed) -> str | None:
    """Why the data cannot identify a unit's own effect on its magnitudes, if so."""
    if unit_level_groupings(formulas_of(study)["magnitude"], observed.units):
        return "the magnitude formula already gives each unit an intercept"
    if observed.n.max() < 2:
        return "no unit has more than one event"
    if observed.magnitudes is None and np.ptp(observed.n[observed.n > 0]) == 0:
        return "only totals are known, and every unit with events has the same count"
    return None


def why_no_kappa(observed: Observed) -> str | None:
    if np.ptp(observed.n[observed.n > 0]) == 0:
        return "every unit with events has the same count"
    return None


def magnitude_spec(study: SumsStudy, observed: Observed, family: str) -> MagnitudeSpec:
    formulas = formulas_of(study)
    unit_effect = study.magnitude.unit_effect is not False and not why_no_unit_effect(
        study, observed
    )
    return MagnitudeSpec(
        formulas["magnitude"],
        family,
        formulas["dispersion"],
        formulas["unit_sd"] if unit_effect else None,
        kappa=study.dependence and not why_no_kappa(observed),
        lagged=study.magnitude.autocorrelation is not None,
    )


def build_model(
    study: SumsStudy, observed: Observed, fit: str, counts: CountChoice | None = None
) -> SumsModel:
    if fit == "direct":
        return _direct_model(study, observed)
    variant, _, family = fit.partition("_")
    magnitude = magnitude_spec(study, observed, family)
    options = {"coding": study.coding, "priors": study.priors}
    if variant == "joint":
        frequency = frequency_spec(study, observed, counts or stated_counts(study))
        return SumsModel(observed, frequency, magnitude, correlated=study.dependence, **options)
    # The paper has no participant effects, no dependence and no truncation.
    frequency = FrequencySpec(Formula(formulas_of(study)["frequency"].terms), "negative_binomial")
    magnitude = MagnitudeSpec(Formula(magnitude.formula.terms), family, unit_sd=Formula())
    three_level = observed.units[study.data.person].duplicated().any()
    return PublishedModel(observed, frequency, magnitude, three_level=three_level, **options)


def _direct_model(study: SumsStudy, observed: Observed) -> SumsModel:
    """The totals alone: each is one gamma event, behind a hurdle if any is zero."""
    formulas, units = formulas_of(study), observed.units
    formula = formulas["frequency"] | formulas["occurrence"] | formulas["magnitude"]
    formula = formula.without(set(observed.event_columns))
    # With one total a unit, nothing can vary by unit apart from the gamma's own noise.
    groups = {
        grouping: terms
        for grouping, terms in formula.groups.items()
        if len(distinct_by(units, grouping)[0]) < len(units)
    }
    formula = _without_repeats(replace(formula, groups=groups))
    if observed.exposure and units[observed.exposure].nunique() > 1:
        # Exposure raises the chance of a total where counts are sparse, and its size where they
        # are not, so each gets a slope.
        formula |= Formula(((Variable(observed.exposure, "log"),),))
    filled = observed.n > 0
    totals = Observed(units.assign(n=filled.astype(int)), observed.total[filled])
    frequency = FrequencySpec(formula, None, hurdle=None if filled.all() else formula)
    return SumsModel(totals, frequency, MagnitudeSpec(formula, "gamma"), coding=study.coding)


def _without_repeats(formula: Formula) -> Formula:
    """x, center(x) and scale(x) are one predictor, whichever formula spelt it."""

    def plain(terms: tuple) -> tuple:
        return tuple(
            tuple(Variable(v.column) if v.transform in ("center", "scale") else v for v in term)
            for term in terms
        )

    return Formula(plain(formula.terms), formula.groups) | Formula(())
