"""Refusing a model that is too large, before anything of that size is built."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from stopsum.core import limits
from stopsum.core.design import distinct_by, is_factor
from stopsum.core.formula import Formula, Term
from stopsum.core.schema import FormulaSection, Study


def check_expansion(study: Study) -> None:
    """a*b*c doubles with each name, so the terms are counted before they are written out."""
    from formulae.parser import ParseError, Parser
    from formulae.scanner import ScanError, Scanner

    for part, section in study:
        for key, text in section if isinstance(section, FormulaSection) else ():
            # The formula's own parser explains what cannot be read.
            with suppress(ScanError, ParseError, ValueError, IndexError, RecursionError):
                terms = _terms(Parser(Scanner(text).scan()).parse()) if isinstance(text, str) else 0
                limits.enforce(terms, limits.COEFFICIENTS, f"{study.path}: {part}.{key}", "terms")


def _terms(node: Any) -> int:
    if hasattr(node, "expression"):
        return _terms(node.expression)
    if not hasattr(node, "left"):
        return _terms(node.right) if hasattr(node, "right") else 1
    left, right, operator = _terms(node.left), _terms(node.right), node.operator.lexeme
    if operator == "**":
        order = min(left, int(getattr(node.right, "value", 1)), 20)
        return sum(math.comb(left, size + 1) for size in range(order))
    return {"*": left + right + left * right, ":": left * right, "|": left * right}.get(
        operator, left + right
    )


def check_size(study: Study, formulas: Mapping[str, Formula], *frames: pd.DataFrame) -> None:
    def width(terms: Iterable[Term]) -> int:
        return sum(math.prod(max(levels(v.column) - 1, 1) for v in term) for term in terms)

    def levels(name: str) -> int:
        columns = [frame[name] for frame in frames if name in frame and is_factor(frame[name])]
        return len(columns[0].cat.categories) if columns else 1

    for part, formula in formulas.items():
        where = f"{study.path}: {part}"
        advice = "A factor with many levels is better a grouping: (1 | name)."
        limits.enforce(width(formula.terms), limits.COEFFICIENTS, where, "coefficients", advice)
        for grouping, terms in formula.groups.items():
            name = ":".join(grouping)
            limits.enforce(width(terms), limits.GROUP_TERMS, where, f"effects for each {name}")
            for frame in [frame for frame in frames if set(grouping) <= set(frame)][:1]:
                effects = width(terms) * len(distinct_by(frame, grouping)[0])
                limits.enforce(effects, limits.GROUP_EFFECTS, where, f"effects of {name} in all")
