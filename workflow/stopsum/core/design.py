"""Design matrices. A categorical column of a frame is a factor; any other is numeric."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stopsum.core.formula import Term, Variable

_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "": np.asarray,
    "log": np.log,
    "log1p": np.log1p,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "square": np.square,
    "center": np.asarray,
    "scale": np.asarray,
}


def is_factor(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def transformed(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Not finite where the transform is undefined."""
    with np.errstate(all="ignore"):
        return _FUNCTIONS[variable.transform](values)


def distinct_rows(
    columns: Sequence[pd.Series | np.ndarray], size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct combination of values, and each row's combination."""
    first, combination = np.zeros(min(size, 1), int), np.zeros(size, int)
    for column in columns:
        if isinstance(column, pd.Series) and is_factor(column):
            codes = column.array.codes.astype(int) + 1
        else:
            codes = np.unique(np.asarray(column), return_inverse=True)[1]
        _, first, combination = np.unique(
            combination * (codes.max(initial=0) + 1) + codes, return_index=True, return_inverse=True
        )
    return first, combination


def distinct_by(frame: pd.DataFrame, columns: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    return distinct_rows([frame[column] for column in columns], len(frame))


def varies_within(frame: pd.DataFrame, column: str, group: np.ndarray) -> bool:
    return len(distinct_rows([group, frame[column]], len(frame))[0]) > len(np.unique(group))


@dataclass(frozen=True)
class _Numeric:
    variable: Variable
    centre: float
    scale: float

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        raw = transformed(self.variable, frame[self.variable.column].to_numpy(float))
        return (raw - self.centre) / self.scale

    def __str__(self) -> str:
        return str(self.variable)


@dataclass(frozen=True)
class _Level:
    column: str
    level: str
    negative: str | None = None  # the level that sum coding gives -1

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        column = frame[self.column].array
        by_level = [(name == self.level) - (name == self.negative) for name in column.categories]
        return np.array([*by_level, 0], float)[column.codes]

    def __str__(self) -> str:
        return f"{self.column}[{self.level}]"


class Design:
    """The columns of some terms, coded as R codes them, for any frame like the one given."""

    def __init__(self, terms: Sequence[Term], frame: pd.DataFrame, coding: str) -> None:
        self._columns: list[tuple[_Numeric | _Level, ...]] = []
        self.constant: list[int] = []  # columns that add up to 1 in every row
        present = {frozenset(term) for term in terms}
        for term in terms:
            choices = []
            for variable in term:
                rest = frozenset(term) - {variable}
                has_margin = rest in present or (not rest and bool(self.constant))
                choices.append(_choices(variable, frame, has_margin, coding))
            columns = list(itertools.product(*choices))
            if not self.constant and all(is_factor(frame[v.column]) for v in term):
                self.constant = list(range(len(self._columns), len(self._columns) + len(columns)))
            elif self.constant and _is_saturated(columns, term, frame):
                columns = columns[1:]
            self._columns += columns
        self.names = [":".join(map(str, column)) or "Intercept" for column in self._columns]
        self.numeric = [any(isinstance(p, _Numeric) for p in column) for column in self._columns]

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        matrix = np.ones((len(frame), len(self._columns)))
        for at, column in enumerate(self._columns):
            for piece in column:
                matrix[:, at] *= piece.values(frame)
        return matrix


def _choices(
    variable: Variable, frame: pd.DataFrame, has_margin: bool, coding: str
) -> Sequence[_Numeric | _Level]:
    column = frame[variable.column]
    if not is_factor(column):
        centre = column.mean() if variable.transform in ("center", "scale") else 0.0
        scale = column.std() if variable.transform == "scale" else 1.0
        return [_Numeric(variable, centre, scale or 1.0)]
    levels = list(column.cat.categories)
    if not has_margin:
        return [_Level(variable.column, level) for level in levels]
    negative = levels[0] if coding == "sum" else None
    return [_Level(variable.column, level, negative) for level in levels[1:]]


def _is_saturated(columns: list, term: Term, frame: pd.DataFrame) -> bool:
    """A column for every cell of some factors, which would repeat the intercept."""
    if not all(is_factor(frame[variable.column]) for variable in term):
        return False
    return len(columns) == np.prod([len(frame[v.column].cat.categories) for v in term])
