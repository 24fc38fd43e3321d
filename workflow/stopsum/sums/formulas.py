"""A sums study's formulas, by the part that they belong to."""

from stopsum.core.formula import Formula, parse_formula
from stopsum.sums.schema import SumsStudy


def formulas_of(study: SumsStudy) -> dict[str, Formula]:
    frequency, magnitude = study.frequency, study.magnitude
    texts = {
        "frequency": (frequency.formula, "frequency.formula"),
        "occurrence": (frequency.hurdle_formula, "frequency.hurdle"),
        "magnitude": (magnitude.formula, "magnitude.formula"),
        "dispersion": (magnitude.dispersion or "1", "magnitude.dispersion"),
        "unit_sd": (magnitude.unit_sd or "1", "magnitude.unit_sd"),
    }
    return {
        part: parse_formula(text, f"{study.path}: {key}") for part, (text, key) in texts.items()
    }
