"""From a signal detection study's trials to its long table and its cell counts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stopsum.core.design import distinct_by, is_factor
from stopsum.core.exclusions import describe, matches
from stopsum.core.prepared import Prepared
from stopsum.core.table import Roles, Table, absent, drop_hint, stop_on, yaml_text
from stopsum.errors import did_you_mean
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.schema import SdtStudy


def prepare(study: SdtStudy, sources: Mapping[str, Table]) -> Prepared:
    trials, data, formulas = sources["trials"], study.data, formulas_of(study)
    stimulus, response = data.stimulus.column, data.response.column
    roles = Roles(formulas.values(), study.factors, [stimulus, response])
    used = [c for formula in formulas.values() for c in formula.grouping_columns]
    used += [c for formula in formulas.values() for c in formula.predictors]
    cell_columns = list(dict.fromkeys([*used, stimulus]))
    excluded_by = [column for rule in data.exclude for column in rule.columns]
    problems = absent([*cell_columns, response, *excluded_by, *study.factors], trials)
    problems += [
        f"{study.path}: '{column}' cannot be a predictor or a grouping, because it names the "
        "outcome (results call the count n). Rename or remove it."
        for column in cell_columns
        if column in ("n", response)
    ]
    if any(rule.unmatched for rule in data.exclude):
        problems.append(f"{study.path}: data.exclude: 'unmatched' applies to sums only.")
    stop_on(problems)

    ledger = []
    for rule in data.exclude:
        dropped = matches(rule, trials, roles)
        ledger.append({"rule": describe(rule), "trials": dropped.sum()})
        trials = trials.subset(~dropped)
    if not len(trials):
        stop_on([f"{study.path}: no trial is left to analyse. Check data.exclude."])

    is_signal = ~trials.is_in(stimulus, data.stimulus.noise)
    everywhere = [c for c in cell_columns if c in (*formulas["criterion"].columns, stimulus)]
    long = trials.typed([*everywhere, response], roles)
    on_signals = trials.subset(is_signal).typed([c for c in cell_columns if c not in long], roles)
    long = long.join(on_signals.set_index(np.flatnonzero(is_signal)))[[*cell_columns, response]]
    _check_labels(study, trials, is_signal)
    stop_on(trials.problems)

    counts = count_cells(long, cell_columns, response)
    groupings = dict.fromkeys(c for f in formulas.values() for c in f.grouping_columns)
    design = {f"levels of {column}": long[column].nunique() for column in groupings}
    design |= {"trials": len(long), "signal trials": is_signal.sum()}
    return Prepared(long, counts, {"design": design, "exclusions": ledger})


def count_cells(long: pd.DataFrame, cell_columns: list[str], response: str) -> pd.DataFrame:
    """Every response of every cell that has a trial, those never given included."""
    first, cell = distinct_by(long, cell_columns)
    answers = long[response].array
    size = len(answers.categories)
    counts = long[cell_columns].iloc[first.repeat(size)].reset_index(drop=True)
    codes = np.tile(np.arange(size), len(first))
    counts[response] = pd.Categorical.from_codes(codes, dtype=answers.dtype)
    return counts.assign(n=np.bincount(cell * size + answers.codes, minlength=len(counts)))


def signal_rows(study: SdtStudy, frame: pd.DataFrame) -> pd.DataFrame:
    """The rows with a signal, and only the levels that occur there."""
    rows = frame[~frame[study.data.stimulus.column].isin(study.data.stimulus.noise)]
    return rows.apply(lambda c: c.cat.remove_unused_categories() if is_factor(c) else c)


def _check_labels(study: SdtStudy, trials: Table, is_signal: np.ndarray) -> None:
    stimulus, response = study.data.stimulus, study.data.response
    every = np.ones(len(trials), bool)
    for key, column, wanted in (
        ("stimulus.noise", stimulus.column, stimulus.noise),
        ("response.signal", response.column, response.signal),
    ):
        found = trials.values_in(every, column)
        trials.problems += [
            f"{trials.name}, column '{column}': no row has '{value}', which data.{key} names."
            + (did_you_mean(value, found) or f" It has {trials.quoted(every, column)}.")
            for value in wanted
            if value not in found
        ]
    if not is_signal.any():
        trials.problems.append(f"{trials.name}, column '{stimulus.column}': every trial is noise.")

    other = ~trials.is_in(response.column, response.signal)
    other &= ~trials.is_missing(response.column, is_label=True)
    answers = trials.frame[response.column][other].value_counts()
    expected = response.noise or list(answers.index[:1])
    unknown = other & ~trials.is_in(response.column, expected)
    trials.complain(
        unknown,
        response.column,
        f"{trials.quoted(unknown, response.column)} is neither {yaml_text(response.signal)} nor "
        f'{yaml_text(expected)}. If it means "noise", list all such answers in '
        "data.response.noise. "
        + drop_hint(column=response.column, values=trials.values_in(unknown, response.column)[:5]),
    )
