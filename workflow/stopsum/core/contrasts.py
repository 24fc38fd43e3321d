"""Effects as comparisons of predictions, which do not depend on how a formula was coded."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stopsum.core.design import distinct_by, is_factor
from stopsum.core.formula import Formula
from stopsum.core.schema import Contrast
from stopsum.errors import did_you_mean

RAISED = None  # as a value in a setting: every row's own value, plus 1
Setting = tuple[tuple[str, str | float | None], ...]
# From rows and their weights (which add up to 1) to each quantity's draws.
Predict = Callable[[pd.DataFrame, np.ndarray], dict[str, np.ndarray]]


@dataclass(frozen=True)
class Comparison:
    """A weighted sum of predictions, each made with some columns set for every row."""

    name: str
    settings: tuple[tuple[float, Setting], ...]


def comparisons(
    formulas: Sequence[Formula],
    frame: pd.DataFrame,
    weights: np.ndarray,
    named: Mapping[str, Contrast],
) -> list[Comparison]:
    """The intercept, each predictor, each interaction, and the study's named contrasts."""
    columns = list(dict.fromkeys(c for formula in formulas for c in formula.fixed_columns))
    reference = tuple(
        (c, frame[c].cat.categories[0])
        if is_factor(frame[c])
        else (c, float(np.average(frame[c], weights=weights)))
        for c in columns
    )
    found = [Comparison("Intercept", ((1.0, reference),))]
    crossed = {frozenset([column]): [column] for column in columns}
    for term in sorted((term for formula in formulas for term in formula.terms), key=len):
        members = list(dict.fromkeys(variable.column for variable in term))
        crossed.setdefault(frozenset(members), members)
    for members in filter(None, crossed.values()):
        for steps in itertools.product(*(_steps(frame[column]) for column in members)):
            settings = tuple(
                (math.prod(w for w, _ in corner), sum((setting for _, setting in corner), ()))
                for corner in itertools.product(*(step.settings for step in steps))
            )
            found.append(Comparison(":".join(step.name for step in steps), settings))
    for name, contrast in named.items():
        sides = _cells(contrast.of, 1, frame) + _cells(contrast.against, -1, frame)
        found.append(Comparison(name, sides))
    return found


def _steps(column: pd.Series) -> list[Comparison]:
    name = str(column.name)
    if not is_factor(column):
        return [Comparison(name, ((1.0, ((name, RAISED),)), (-1.0, ())))]
    reference, *others = column.cat.categories
    return [
        Comparison(f"{name}[{level}]", ((1.0, ((name, level),)), (-1.0, ((name, reference),))))
        for level in others
    ]


def _cells(
    side: Mapping[str, list[str]], sign: int, frame: pd.DataFrame
) -> tuple[tuple[float, Setting], ...]:
    options: list[Setting] = [
        tuple((column, value if is_factor(frame[column]) else float(value)) for value in values)
        for column, values in side.items()
    ]
    cells = list(itertools.product(*options))
    return tuple((sign / len(cells), cell) for cell in cells)


def contrast_problems(
    named: Mapping[str, Contrast], formulas: Sequence[Formula], frame: pd.DataFrame
) -> list[str]:
    columns = [column for formula in formulas for column in formula.fixed_columns]
    taken = [c.name for c in comparisons(formulas, frame, np.ones(len(frame)), {})]
    problems = []
    for name, contrast in named.items():
        if name in taken:
            problems.append(f"contrasts: '{name}' is already a term. Give it another name.")
        for column, values in [*contrast.of.items(), *contrast.against.items()]:
            if column not in columns:
                hint = did_you_mean(column, columns)
                problems.append(f"contrasts: {name}: '{column}' is in no formula.{hint}")
            elif is_factor(frame[column]):
                levels = list(frame[column].cat.categories)
                problems += [
                    f"contrasts: {name}: '{value}' is not a level of {column} "
                    f"({', '.join(levels)})."
                    for value in values
                    if value not in levels
                ]
            elif not np.isfinite(pd.to_numeric(values, errors="coerce")).all():
                problems.append(f"contrasts: {name}: {column} is numeric, so it takes numbers.")
    return problems


def with_setting(frame: pd.DataFrame, setting: Setting) -> pd.DataFrame:
    changed = frame.copy(deep=False)
    for column, value in setting:
        if value is RAISED:
            changed[column] = frame[column] + 1
        else:
            changed[column] = pd.Series(value, index=frame.index, dtype=frame[column].dtype)
    return changed


def merged(frame: pd.DataFrame, weights: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Identical rows as one, with weights that add up to 1."""
    first, row = distinct_by(frame, list(frame.columns))
    return frame.iloc[first], np.bincount(row, weights) / weights.sum()


def compare(
    wanted: Sequence[Comparison], frame: pd.DataFrame, weights: np.ndarray, predict: Predict
) -> dict[tuple[str, str], np.ndarray]:
    """The draws of each quantity and comparison."""
    predictions: dict[frozenset, dict[str, np.ndarray]] = {}
    effects = {}
    for comparison in wanted:
        terms = []
        for weight, setting in comparison.settings:
            if (key := frozenset(setting)) not in predictions:
                predictions[key] = predict(*merged(with_setting(frame, setting), weights))
            terms.append((weight, predictions[key]))
        for quantity in terms[0][1]:
            effects[quantity, comparison.name] = np.sum([w * v[quantity] for w, v in terms], axis=0)
    order = list(dict.fromkeys(quantity for quantity, _ in effects))
    return dict(sorted(effects.items(), key=lambda item: order.index(item[0][0])))
