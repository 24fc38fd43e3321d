"""A study file's exclusion rules."""

import operator

import numpy as np

from stopsum.core.schema import Exclusion
from stopsum.core.spelling import by_fold, folded
from stopsum.core.table import Roles, Table

_LIMITS = {
    "below": operator.lt,
    "above": operator.gt,
    "at_most": operator.le,
    "at_least": operator.ge,
}


def applies_to(rule: Exclusion, table: Table) -> bool:
    return bool(rule.columns) and all(column in table for column in rule.columns)


def matches(rule: Exclusion, table: Table, roles: Roles) -> np.ndarray:
    """The rows that the rule drops. A limit leaves missing values alone."""
    if not rule.column:
        tests = [
            _has(table, column, [value], roles) for column, value in (rule.where or {}).items()
        ]
        return np.all(tests, axis=0)
    dropped = _has(table, rule.column, rule.values or [], roles).copy()
    if rule.values and not roles.is_label(rule.column):
        # Among numbers, 0 and 0.0 are one value.
        numbers = [float(value) for value in rule.values if _is_plain_number(value)]
        dropped |= np.isin(table.parsed(rule.column), numbers)
    if rule.missing:
        dropped |= table.is_missing(rule.column, roles.is_label(rule.column))
    for name, compare in _LIMITS.items():
        if (limit := getattr(rule, name)) is not None:
            dropped |= compare(table.parsed(rule.column), limit)
            table.must_be_numbers.append(rule.column)
    return dropped


def _has(table: Table, column: str, values: list[str], roles: Roles) -> np.ndarray:
    """In any letter case, unless the case tells two ids or two declared levels apart."""
    spellings = by_fold(table.frame[column].array.categories.tolist()) if values else {}
    found = []
    for value in values:
        alike = spellings.get(folded(value), [])
        is_exact = roles.is_label(column) and (value in alike or table.id_case == "distinct")
        found += [value] if is_exact else alike
    return table.is_in(column, found)


def _is_plain_number(text: str) -> bool:
    """010 is a code and not the number 10."""
    digits = text.removeprefix("-")
    return digits.replace(".", "", 1).isdecimal() and not (
        digits[0] == "0" and digits[1:2].isdigit()
    )


def describe(rule: Exclusion) -> str:
    if rule.unmatched:
        return "events with no unit"
    if rule.where:
        return " and ".join(f"{column} is {value}" for column, value in rule.where.items())
    tests = [", ".join(rule.values)] if rule.values else []
    tests += ["missing"] * rule.missing
    tests += [
        f"{name.replace('_', ' ')} {limit:g}"
        for name in _LIMITS
        if (limit := getattr(rule, name)) is not None
    ]
    return f"{rule.column} is {' or '.join(tests)}"
