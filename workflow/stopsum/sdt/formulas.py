"""A signal detection study's formulas, by the part that they belong to."""

from stopsum.core.formula import Formula, parse_formula
from stopsum.sdt.schema import SdtStudy


def formulas_of(study: SdtStudy) -> dict[str, Formula]:
    return {
        part: parse_formula(getattr(study, part).formula, f"{study.path}: {part}.formula")
        for part in ("sensitivity", "criterion")
    }
