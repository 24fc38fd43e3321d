"""A signal detection study's formulas, by the part that they belong to."""

from stopsum.core.formula import Formula, Grouping, parse_formula
from stopsum.sdt.schema import SdtStudy

ON_SIGNALS = ("sensitivity", "variance")  # the parts that apply to signal trials only


def _parsed(study: SdtStudy, part: str) -> Formula:
    return parse_formula(getattr(study, part).formula, f"{study.path}: {part}.formula")


def participant_of(study: SdtStudy) -> Grouping:
    """The columns that identify a person. There are none in a study of one observer."""
    if study.data.participant:
        return tuple(sorted(study.data.participant))
    groupings = [g for part in ("sensitivity", "criterion") for g in _parsed(study, part).groups]
    return groupings[0] if groupings else ()


def formulas_of(study: SdtStudy) -> dict[str, Formula]:
    formulas = {part: _parsed(study, part) for part in ("sensitivity", "criterion")}
    person = participant_of(study)
    by_person = Formula(groups={person: ((),)} if person else {})
    if study.data.answered.scale:
        formulas["thresholds"] = _parsed(study, "thresholds") if study.thresholds else by_person
    if study.is_unequal:
        is_given = study.variance and study.variance.formula
        formulas["variance"] = _parsed(study, "variance") if is_given else by_person
    return formulas
