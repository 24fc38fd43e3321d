"""What was shown and what was answered, from each layout that a file may have."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stopsum.core.table import Table, drop_hint, yaml_text
from stopsum.errors import did_you_mean
from stopsum.sdt.schema import SdtStudy

KINDS = ["noise", "signal"]


def read_sizes(table: Table, columns: Sequence[str]) -> np.ndarray:
    """Rows x count columns. A bad count is complained of, and stands as 0."""
    sizes = np.ones((len(table), max(len(columns), 1)))
    for at, column in enumerate(columns):
        values = np.nan_to_num(table.numbers(column))
        bad = (values < 0) | (values % 1 != 0)
        cause = f"{table.quoted(bad, column)} is not a count of trials (a whole number from 0)."
        table.complain(bad, column, cause)
        sizes[:, at] = np.where(bad, 0, values)
    return sizes


def as_long(table: Table, sizes: np.ndarray) -> tuple[Table, np.ndarray]:
    """One row each for the hits, misses, false alarms and correct rejections of every row."""
    source = np.arange(len(table)).repeat(4)
    made = {
        name: pd.Categorical.from_codes(np.tile(codes, len(table)), KINDS)
        for name, codes in (("stimulus", [1, 1, 0, 0]), ("response", [1, 0, 1, 0]))
    }
    frame = table.frame.iloc[source].reset_index(drop=True).assign(**made)
    file_of, row_of = table.file_of[source], table.row_of[source]
    return replace(table, frame=frame, file_of=file_of, row_of=row_of), sizes.ravel()


def signal_trials(study: SdtStudy, table: Table) -> np.ndarray:
    stimulus = study.data.shown
    is_signal = ~table.is_in(stimulus.column, stimulus.noise)
    if study.data.outcomes and is_signal.all():
        table.problems.append(f"{table.name}: there is no false alarm or correct rejection.")
    else:
        _require(table, stimulus.column, stimulus.noise, "stimulus.noise")
    if not is_signal.any():
        table.problems.append(f"{table.name}, column '{stimulus.column}': every trial is noise.")
    return is_signal


def read_answers(study: SdtStudy, table: Table, is_signal: np.ndarray) -> pd.Categorical:
    """The long table's response column."""
    data, response = study.data, study.data.answered
    if data.outcomes:
        return table.frame[response.column].array
    if accuracy := data.accuracy:
        keys = ("accuracy.correct", "accuracy.incorrect")
        _check_two_kinds(table, accuracy.column, accuracy.correct, accuracy.incorrect, keys)
        is_correct = table.is_in(accuracy.column, accuracy.correct)
        table.labels(accuracy.column)  # for its complaint of missing values
        return pd.Categorical.from_codes((is_correct == is_signal).astype(int), KINDS)
    if response.scale:
        return _ratings(table, response.column, response.scale)
    keys = ("response.signal", "response.noise")
    _check_two_kinds(table, response.column, response.signal or [], response.noise, keys)
    return table.labels(response.column)


def _ratings(table: Table, column: str, scale: list[str]) -> pd.Categorical:
    """The scale's own levels, used or not. On a scale of numbers, 4.0 is 4."""
    text = table.labels(column)
    codes = text.set_categories(scale).codes.copy()
    numbers = pd.Index(pd.to_numeric(scale, errors="coerce"), dtype=float)
    if numbers.is_unique and not numbers.hasnans:
        codes = numbers.get_indexer(table.parsed(column))
    unknown = (codes < 0) & ~table.is_missing(column, is_label=True)
    table.complain(
        unknown,
        column,
        f"{table.quoted(unknown, column)} is not on the scale {yaml_text(scale)}. "
        + drop_hint(column=column, values=table.values_in(unknown, column)[:5]),
    )
    return pd.Categorical.from_codes(codes, scale)


def _require(table: Table, column: str, wanted: list[str], key: str) -> None:
    every = np.ones(len(table), bool)
    found = table.values_in(every, column)
    table.problems += [
        f"{table.name}, column '{column}': no row has '{value}', which data.{key} names."
        + (did_you_mean(value, found) or f" It has {table.quoted(every, column)}.")
        for value in wanted
        if value not in found
    ]


def _check_two_kinds(
    table: Table, column: str, named: list[str], others: list[str] | None, keys: tuple[str, str]
) -> None:
    """Unless they are listed, the other values must be one: a timeout is not a "no"."""
    before = len(table.problems)
    _require(table, column, named, keys[0])
    if len(table.problems) > before:
        return
    is_other = ~table.is_in(column, named) & ~table.is_missing(column, is_label=True)
    expected = others or list(table.frame[column][is_other].value_counts().index[:1])
    unknown = is_other & ~table.is_in(column, expected)
    ratings = " For ratings, give data.response.scale." * (keys[0] == "response.signal")
    table.complain(
        unknown,
        column,
        f"{table.quoted(unknown, column)} is neither {yaml_text(named)} nor {yaml_text(expected)}. "
        f"If it means the same as the latter, list all such values in data.{keys[1]}.{ratings} "
        + drop_hint(column=column, values=table.values_in(unknown, column)[:5]),
    )
