"""From a signal detection study's file to its long table and its cell counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core import limits
from stopsum.core.design import distinct_by, is_factor
from stopsum.core.exclusions import describe, matches
from stopsum.core.prepared import Prepared
from stopsum.core.table import Roles, Table, absent, stop_on
from stopsum.sdt.answers import as_long, read_answers, read_sizes, signal_trials
from stopsum.sdt.formulas import ON_SIGNALS, formulas_of, participant_of
from stopsum.sdt.schema import SdtStudy


def prepare(study: SdtStudy, sources: Mapping[str, Table]) -> Prepared:
    table, data, formulas = sources["trials"], study.data, formulas_of(study)
    stimulus, response, person = data.shown.column, data.answered.column, participant_of(study)
    answered_in = data.accuracy.column if data.accuracy else response
    roles = Roles(formulas.values(), study.factors, [stimulus, answered_in, *person])
    groupings = list(dict.fromkeys(c for f in formulas.values() for c in f.grouping_columns))
    predictors = [c for formula in formulas.values() for c in formula.predictors]
    cell_columns = list(dict.fromkeys([*groupings, *person, *predictors, stimulus]))
    _check_columns(study, table, cell_columns)

    on_all = [c for part, f in formulas.items() if part not in ON_SIGNALS for c in f.columns]

    def typed(table: Table, columns: list[str], is_signal: np.ndarray) -> pd.DataFrame:
        rows = table.typed([c for c in columns if c in (*on_all, *person, stimulus)], roles)
        on_signals = table.subset(is_signal).typed([c for c in columns if c not in rows], roles)
        return rows.join(on_signals.set_index(np.flatnonzero(is_signal)))[columns]

    table, sizes, ledger = _exclude(study, table, roles)
    if data.outcomes:
        # Checked first as the user sees them, so that each problem names a row once.
        used = sizes.any(axis=1)
        own = [column for column in cell_columns if column != stimulus]
        typed(table.subset(used), own, sizes[used, :2].any(axis=1))
        stop_on(table.problems)
        table, sizes = as_long(table, sizes)
    # A row that stands for no trial may be an impossible cell, with its predictors empty.
    table, sizes = table.subset(sizes > 0), sizes[sizes > 0]

    is_signal = signal_trials(study, table)
    rows = typed(table, cell_columns, is_signal)
    rows[response] = read_answers(study, table, is_signal)
    answers = list(rows[response].cat.categories)
    if not table.problems and not set(answers) <= set(study.factors.get(response, answers)):
        table.problems.append(
            f"{study.path}: factors: '{response}' is the response, whose levels are "
            f"{', '.join(answers)}. It needs no entry, so remove it."
        )
    stop_on(table.problems)

    long = rows.loc[rows.index.repeat(sizes)].reset_index(drop=True)
    design = {f"levels of {column}": long[column].nunique() for column in groupings}
    design |= {"trials": len(long), "signal trials": sizes[is_signal].sum()}
    counts = count_cells(long, cell_columns, response)
    return Prepared(long, counts, {"design": design} | ledger)


def _check_columns(study: SdtStudy, table: Table, cell_columns: list[str]) -> None:
    data = study.data
    answers = data.accuracy or data.answered
    made = ["stimulus", "response"] if data.outcomes else []
    tested = [column for rule in data.exclude for column in rule.columns]
    wanted = [c for c in (*cell_columns, answers.column, *study.factors) if c not in made]
    problems = absent([*wanted, *_count_columns(study), *tested], table)
    problems += [
        f"{study.path}: '{column}' cannot be the stimulus, a predictor or a grouping, because it "
        "names the outcome (results call the count n). Rename or remove it."
        for column in cell_columns
        if column in ("n", answers.column, data.answered.column, *_count_columns(study))
    ]
    if data.answered.column == "n":
        problems.append(f"{study.path}: results call the count n, so rename the response column.")
    used = [column for formula in formulas_of(study).values() for column in formula.columns]
    if data.outcomes and "stimulus" in table and "stimulus" in (*used, *participant_of(study)):
        problems.append(
            f"{study.path}: with data.outcomes, results have a column 'stimulus' of their own. "
            "Rename yours."
        )
    if any(rule.unmatched for rule in data.exclude):
        problems.append(f"{study.path}: data.exclude: 'unmatched' applies to sums only.")
    if study.thresholds and not data.answered.scale:
        problems.append(f"{study.path}: thresholds applies to ratings. Give data.response.scale.")
    stop_on(problems)


def _count_columns(study: SdtStudy) -> list[str]:
    data = study.data
    return [column for _, column in data.outcomes or ()] + ([data.count] if data.count else [])


def _exclude(
    study: SdtStudy, table: Table, roles: Roles
) -> tuple[Table, np.ndarray, dict[str, Any]]:
    """The rows that are kept, their trials (rows x count columns), and what each rule dropped."""
    columns = _count_columns(study)
    sizes = np.ones(len(table))
    if columns:
        sizes = np.nansum([table.parsed(column) for column in columns], axis=0).clip(0).round()
    kept, ledger, by_condition = np.ones(len(table), bool), [], []
    for rule in study.data.exclude:
        dropped = matches(rule, table, roles) & kept
        kept &= ~dropped
        ledger.append({"rule": describe(rule), "trials": int(sizes[dropped].sum())})
        for column, levels in study.factors.items():
            for level in levels if column in table else ():
                own = sizes * table.is_in(column, [level])
                lost = {"trials": int(own @ dropped), "share": own @ dropped / max(own.sum(), 1)}
                by_condition.append(
                    {"rule": describe(rule), "condition": f"{column} {level}"} | lost
                )
    table = table.subset(kept)
    counts = read_sizes(table, columns)
    if not counts.sum():
        stop_on(
            table.problems or [f"{study.path}: no trial is left to analyse. Check data.exclude."]
        )
    limits.enforce(counts.sum(), limits.TRIALS, table.name, "trials")
    record = {"exclusions": ledger, "exclusions_by_condition": by_condition}
    return table, counts.astype(int) if study.data.outcomes else counts[:, 0].astype(int), record


def count_cells(long: pd.DataFrame, cell_columns: list[str], response: str) -> pd.DataFrame:
    """Every response of every cell that has a trial, those never given included."""
    first, cell = distinct_by(long, cell_columns)
    answers = long[response].array
    size = len(answers.categories)
    counts = long[cell_columns].iloc[first.repeat(size)].reset_index(drop=True)
    codes = np.tile(np.arange(size), len(first))
    counts[response] = pd.Categorical.from_codes(codes, dtype=answers.dtype)
    return counts.assign(n=np.bincount(cell * size + answers.codes, minlength=len(counts)))


def answer_codes(study: SdtStudy, frame: pd.DataFrame) -> np.ndarray:
    """Each row's place on the scale. Yes/no answers are 0 for "noise" and 1 for "signal"."""
    response = study.data.answered
    if response.scale:
        return frame[response.column].cat.set_categories(response.scale).cat.codes.to_numpy(int)
    return frame[response.column].isin(response.signal).to_numpy(int)


def signal_rows(study: SdtStudy, frame: pd.DataFrame) -> pd.DataFrame:
    """The rows with a signal, and only the levels that occur there."""
    rows = frame[~frame[study.data.shown.column].isin(study.data.shown.noise)]
    return rows.apply(lambda c: c.cat.remove_unused_categories() if is_factor(c) else c)
