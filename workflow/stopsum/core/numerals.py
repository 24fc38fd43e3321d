"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 and 1 234,5."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

_SPACED_THOUSANDS = re.compile("[-+]?[1-9]\\d{0,2}([ \u00a0\u202f\u2009'\u2019]\\d{3})+([.,]\\d*)?")


def _written_with(mark: str, thousands: str) -> re.Pattern[str]:
    whole = rf"([1-9]\d{{0,2}}([{thousands}]\d{{3}})+|\d+)"
    return re.compile(rf"[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII)


_FORMS = {".": (_written_with(".", ","), ","), ",": (_written_with(",", "."), ".")}


@dataclass(frozen=True)
class Notation:
    """What is known of how one file writes its numbers."""

    decimal: str | None = None  # as the study file states it: point or comma
    stores_numbers: bool = False  # a workbook, say, whose true numbers arrive with a point
    hints_at_commas: bool = False  # so 1.234 may be a thousand and more


def plain_numbers(texts: np.ndarray) -> np.ndarray:
    """NaN for whatever is not a finite number with a decimal point."""
    values = pd.to_numeric(texts, errors="coerce").astype(float)
    valid = np.isfinite(values)
    values[valid] = texts[valid].astype(float)  # to_numeric can miss the last digit
    return np.where(valid, values, np.nan)


def read_numbers(texts: np.ndarray, notation: Notation) -> tuple[np.ndarray, np.ndarray]:
    """The values of one column of one file, and which of them could be read in two ways.

    A value such as 1,234 follows the column's other values, if they show the decimal mark.
    """
    plain = plain_numbers(texts)
    is_plain, in_doubt = ~np.isnan(plain), np.zeros(len(texts), bool)
    rest = np.flatnonzero(~is_plain) if notation.stores_numbers else np.arange(len(texts))
    suspect = notation.hints_at_commas or notation.decimal == "comma"
    if not suspect and not any(re.search(r"\d", text) for text in texts[~is_plain]):
        return plain, in_doubt
    point, comma = (np.array([_read(text, mark) for text in texts[rest]]) for mark in ".,")
    if notation.decimal:
        plain[rest] = point if notation.decimal == "point" else comma
        return plain, in_doubt
    shows_point = (np.isnan(comma) & ~np.isnan(point)).any()
    shows_comma = (np.isnan(point) & ~np.isnan(comma)).any()
    first, second = (comma, point) if shows_comma else (point, comma)
    plain[rest] = np.where(np.isnan(first), second, first)
    if shows_point == shows_comma:
        two_ways = np.abs(point - comma) > 0
        may_be_grouped = shows_comma or suspect or (two_ways & ~is_plain[rest]).any()
        in_doubt[rest] = two_ways & may_be_grouped
    return np.where(in_doubt, np.nan, plain), in_doubt


def _read(text: str, mark: str) -> float:
    text = text.replace("\N{MINUS SIGN}", "-")
    if spaced := _SPACED_THOUSANDS.fullmatch(text):
        if spaced[2] and spaced[2][0] != mark:
            return np.nan
        text = re.sub(r"[^-+\d.,]", "", text)
    pattern, thousands = _FORMS[mark]
    if not pattern.fullmatch(text):
        return np.nan
    value = float(text.replace(thousands, "").replace(mark, "."))
    return value if abs(value) < np.inf else np.nan
