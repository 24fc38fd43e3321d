"""Refusing, with the reason, a study that its data cannot identify."""

from stopsum.core.contrasts import contrast_problems
from stopsum.core.design import distinct_by
from stopsum.core.formula import in_formula
from stopsum.core.identification import unidentified
from stopsum.core.prepared import Prepared
from stopsum.core.priors import prior_problems
from stopsum.core.table import stop_on
from stopsum.sums.build import (
    CountChoice,
    build_model,
    stated_counts,
    unit_level_groupings,
    why_no_unit_effect,
)
from stopsum.sums.data import Observed
from stopsum.sums.formulas import formulas_of
from stopsum.sums.schema import SumsStudy


def check(study: SumsStudy, prepared: Prepared) -> list[str]:
    """Returns the Stan programs that the study needs."""
    observed = Observed.of(study, prepared)
    problems = _participants(study, observed) + _frequency(study, observed)
    problems += _magnitude(study, observed) + _published(study, observed)
    stop_on([f"{study.path}: {problem}" for problem in problems])

    models = [build_model(study, observed, fit) for fit in study.fits[:-1]]
    hierarchies = [model.hierarchy for model in models]
    problems = [problem for hierarchy in hierarchies for problem in unidentified(hierarchy)]
    if study.priors and study.frequency.wants_hurdle is None and study.data.units:
        with_hurdle = CountChoice(stated_counts(study).family, hurdle=True)
        hierarchies.append(build_model(study, observed, study.fits[0], with_hurdle).hierarchy)
    problems += prior_problems(hierarchies, study.priors)
    frame = observed.units
    if observed.has_event_columns:
        frame = hierarchies[0].parts["magnitude"].frame
    problems += contrast_problems(study.contrasts, list(formulas_of(study).values()), frame)
    stop_on([f"{study.path}: {problem}" for problem in problems])
    return sorted({"sums", *(model.program for model in models)})


def _participants(study: SumsStudy, observed: Observed) -> list[str]:
    person, units = study.data.person, observed.units
    if study.independent_units or "joint" not in study.variant or units[person].is_unique:
        return []
    formulas = {part: formulas_of(study)[part] for part in ("frequency", "magnitude")}
    lacking = [
        part
        for part, formula in formulas.items()
        if not any(
            person in grouping
            and all(column in units for column in grouping)
            and len(distinct_by(units, grouping)[0]) < len(units)
            for grouping in formula.groups
        )
    ]
    if len(lacking) == 1 and not formulas[lacking[0]].fixed_columns:
        return []
    return [
        f"{part}.formula: each {person} has several units, which are not independent. Add "
        f"'+ (1 | {in_formula(person)})' to the formula, or say "
        "'independent_units: true'."
        for part in lacking
    ]


def _frequency(study: SumsStudy, observed: Observed) -> list[str]:
    frequency, formulas, problems = study.frequency, formulas_of(study), []
    if frequency.wants_hurdle and not study.data.units:
        problems.append(
            "frequency.hurdle: a hurdle needs the units that have no event. Add data.units."
        )
    elif frequency.wants_hurdle and observed.n.all():
        problems.append("frequency.hurdle: every unit has an event, so there is none to model.")
    if not study.data.units and observed.n.max() == 1:
        problems.append(
            "every unit has exactly one event, so the counts say nothing. Check data.unit, or "
            "add data.units with the units that have no event."
        )
    for part in ("frequency", "occurrence"):
        allowed = part == "frequency" and frequency.family == "poisson"
        if not allowed and (part == "frequency" or frequency.wants_hurdle):
            problems += [
                f"{part}: each {':'.join(grouping)} has one unit, so its effect cannot be told "
                "from the scatter of the counts. Remove that group term."
                for grouping in unit_level_groupings(formulas[part], observed.units)
            ]
    if frequency.autocorrelation and observed.units[study.data.person].is_unique:
        problems.append("frequency.autocorrelation: no participant has more than one unit.")
    return problems


def _magnitude(study: SumsStudy, observed: Observed) -> list[str]:
    magnitude, problems = study.magnitude, []
    if magnitude.dispersion and "exponential" in magnitude.family:
        problems.append("magnitude.dispersion: the exponential has none to model. Use gamma.")
    if magnitude.unit_sd and magnitude.unit_effect is False:
        problems.append("magnitude.unit_sd: there is no such SD with 'unit_effect: false'.")
    reason = why_no_unit_effect(study, observed)
    if reason and (magnitude.unit_sd or magnitude.unit_effect):
        problems.append(f"magnitude: a unit effect is not identified, because {reason}.")
    if observed.magnitudes is None:
        if set(magnitude.family) - {"gamma", "exponential"}:
            problems.append(
                "magnitude.family: counts and totals alone fit gamma or exponential magnitudes "
                "only. Other families need data.events."
            )
        if magnitude.autocorrelation:
            problems.append("magnitude.autocorrelation: needs the events. Add data.events.")
    elif magnitude.autocorrelation and observed.n.max() < 3:
        problems.append("magnitude.autocorrelation: needs units with three events or more.")
    elif observed.magnitudes.min() == observed.magnitudes.max():
        problems.append("every magnitude is the same, so there is nothing to model but the counts.")
    return problems


def _published(study: SumsStudy, observed: Observed) -> list[str]:
    if "published" not in study.variant:
        return []
    frequency, magnitude = study.frequency, study.magnitude
    beyond: dict[str, object] = {
        "units without events": not observed.n.all(),
        "counts and totals without events": observed.magnitudes is None,
        "exposure": study.data.exposure,
        "event-level predictors": observed.has_event_columns,
        "magnitudes other than gamma and lognormal": set(magnitude.family) - {"gamma", "lognormal"},
    }
    if "joint" not in study.variant:
        beyond |= {
            "group terms": any(formula.groups for formula in formulas_of(study).values()),
            "count families other than the negative binomial": (
                frequency.family not in ("auto", "negative_binomial")
            ),
            "hurdle": frequency.wants_hurdle,
            "autocorrelation": frequency.autocorrelation or magnitude.autocorrelation,
            "dispersion or unit_sd formula": magnitude.dispersion or magnitude.unit_sd,
            "'unit_effect: false'": magnitude.unit_effect is False,
        }
    return [
        f"variant: the published model has no {what}. Use the default variant for this study."
        for what, used in beyond.items()
        if used
    ]
