"""A source's rows as text, and checks that name the file, row and column of what they find."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from stopsum.core.design import transformed
from stopsum.core.formula import Formula
from stopsum.core.numerals import Notation, read_numbers
from stopsum.core.spelling import by_fold
from stopsum.errors import StopsumError, did_you_mean

BLANKS = ("", ".")
# These mean "missing" among numbers only: NA can be someone's initials.
NOT_NUMBERS = (*BLANKS, "na", "n/a", "#n/a", "nan", "null", "none")
FOOTERS = ("total", "totals", "grand total", "sum", "mean", "average")
ID_CASE_HINT = (
    "Add under data 'id_case: ignore' if such ids are one, or 'id_case: distinct' if they are two."
)
SHOWN = 5


def yaml_text(value: object) -> str:
    """Text, a list or a mapping as it would be typed on one line of a study file."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{yaml_text(k)}: {yaml_text(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(yaml_text, value)) + "]"
    plain = re.fullmatch(r"-?[\w.]([\w ./+-]*[\w.+-])?", str(value))
    return str(value) if plain else json.dumps(str(value), ensure_ascii=False)


def drop_hint(**rule: object) -> str:
    return f"To drop such rows, add to data.exclude: {yaml_text(rule)}"


def _shown(text: str) -> str:
    """In quotes, cut short, and with control characters made visible."""
    text = text if len(text) <= 60 else f"{text[:57]}..."
    return f"'{text}'" if text.isprintable() else repr(text)


def natural_order(labels: pd.Index) -> pd.Index:
    """p2 before p10."""
    ordered = labels.sort_values()
    return ordered[np.argsort(ordered.str.len().to_numpy(), kind="stable")]


@dataclass
class Table:
    frame: pd.DataFrame  # categorical text
    files: list[str]
    file_of: np.ndarray
    row_of: np.ndarray
    problems: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # also the columns that were not read
    notations: list[Notation] = field(default_factory=list)  # by file
    pattern: str | None = None  # the glob, if it takes no column from the file names
    id_case: str | None = None
    declared: dict[str, list[str]] = field(default_factory=dict)  # labels, by column
    spans: dict[str, tuple[str, str]] = field(default_factory=dict)
    # Columns that limits or spans have read. They are checked once the exclusions are done.
    must_be_numbers: list[str] = field(default_factory=list)

    @classmethod
    def join(cls, frames: Mapping[str, pd.DataFrame]) -> Self:
        """Several files as one table. A column that a file lacks is empty there."""
        names = dict.fromkeys(name for frame in frames.values() for name in frame)
        empty = pd.Index([""], dtype=str)
        columns = {
            name: union_categoricals(
                [
                    frame[name].array
                    if name in frame
                    else pd.Categorical.from_codes(np.zeros(len(frame), int), empty)
                    for frame in frames.values()
                ]
            )
            for name in names
        }
        sizes = [len(frame) for frame in frames.values()]
        rows = np.concatenate([frame.index for frame in frames.values()])
        frame = pd.DataFrame(columns, index=pd.RangeIndex(len(rows)))
        return cls(frame, list(frames), np.arange(len(sizes)).repeat(sizes), rows)

    def __len__(self) -> int:
        return len(self.row_of)

    def __contains__(self, column: str) -> bool:
        return column in self.frame

    @property
    def name(self) -> str:
        others = len(self.files) - 1
        return f"{self.files[0]} and {others} more" if others else self.files[0]

    def subset(self, kept: np.ndarray) -> Self:
        """Some rows, which report into the same list of problems."""
        frame = self.frame[kept].reset_index(drop=True)
        return replace(self, frame=frame, file_of=self.file_of[kept], row_of=self.row_of[kept])

    def complain(self, rows: np.ndarray, column: str | None, cause: str) -> None:
        """Records a problem, if any row has it."""
        at = np.flatnonzero(rows)
        if not len(at):
            return
        same_file = at[self.file_of[at] == self.file_of[at[0]]][:SHOWN]
        numbers = ", ".join(map(str, self.row_of[same_file]))
        more = f" and {len(at) - len(same_file):,} more" if len(at) > len(same_file) else ""
        where = f"{self.files[self.file_of[at[0]]]}, row{'s' * (len(at) > 1)} {numbers}{more}"
        self.problems.append(where + (f", column '{column}'" if column else "") + f": {cause}")

    def values_in(self, rows: np.ndarray, column: str) -> list[str]:
        return list(self.frame[column][rows].unique())

    def quoted(self, rows: np.ndarray, column: str) -> str:
        return ", ".join(_shown(value) for value in self.values_in(rows, column)[:SHOWN])

    def is_in(self, column: str, values: Iterable[str]) -> np.ndarray:
        return self.frame[column].isin(list(values)).to_numpy()

    def is_missing(self, column: str, is_label: bool) -> np.ndarray:
        text = self.frame[column].array
        blank = text.categories.isin(BLANKS)
        return (blank if is_label else text.categories.str.lower().isin(NOT_NUMBERS))[text.codes]

    def parsed(self, column: str) -> np.ndarray:
        """Numbers, with NaN for anything else."""
        return self._read_numbers(column)[0]

    def _read_numbers(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        """File by file, since each may come from a computer with another decimal mark."""
        text = self.frame[column].array
        categories = text.categories.to_numpy(object)
        values, in_doubt = np.full(len(self), np.nan), np.zeros(len(self), bool)
        ends = np.searchsorted(self.file_of, np.arange(len(self.files) + 1))
        for file, rows in enumerate(map(slice, ends, ends[1:])):
            notation = self.notations[file] if self.notations else Notation()
            notation = Notation("point") if column in self.spans else notation
            which, codes = pd.factorize(text.codes[rows])
            found, doubts = read_numbers(categories[codes], notation)
            values[rows], in_doubt[rows] = found[which], doubts[which]
        return values, in_doubt

    def numbers(self, column: str, could_be_factor: bool = False) -> np.ndarray:
        self._complain_of_missing(column, is_label=False)
        return self._numbers_or_missing(column, could_be_factor)

    def _numbers_or_missing(self, column: str, could_be_factor: bool = False) -> np.ndarray:
        values, in_doubt = self._read_numbers(column)
        if not np.isnan(values).any():
            return values
        self.complain(
            in_doubt,
            column,
            f"{self.quoted(in_doubt, column)} may have a decimal mark or a thousands mark. Give "
            "the file as {path: ..., decimal: point} or with 'decimal: comma'.",
        )
        missing = self.is_missing(column, is_label=False)
        text = np.isnan(values) & ~missing & ~in_doubt
        if text.any():
            fix = drop_hint(column=column, values=self.values_in(text, column)[:SHOWN])
            levels = self.values_in(~missing, column)
            if re.fullmatch(r"\([\d.,]+\)|[\d.,]+-", self.values_in(text, column)[0]):
                fix = "Write a negative number with its minus sign in front."
            elif (
                could_be_factor and len(levels) <= 50 and text.sum() > (~np.isnan(values)).sum() / 4
            ):
                entry = yaml_text({column: levels})[1:-1]
                fix = f"If it is a factor, add under factors (the reference first): {entry}"
            self.complain(text, column, f"{self.quoted(text, column)} is not a number. {fix}")
        return values

    def positive_numbers(self, column: str, what: str) -> np.ndarray:
        values = self.numbers(column)
        bad = values <= 0
        hint = drop_hint(column=column, at_most=0)
        self.complain(
            bad, column, f"{what} must be above 0, not {self.quoted(bad, column)}. {hint}"
        )
        return values

    def labels(self, column: str, levels: Sequence[str] | None = None) -> pd.Categorical:
        """Ids in natural order, or a factor's declared levels. Unused ones are left out."""
        missing = self._complain_of_missing(column, is_label=True, allowed=levels or ())
        text = self.frame[column].array.remove_unused_categories()
        if levels is None:
            self._check_ids(column, text)
            return text.reorder_categories(natural_order(text.categories))
        unknown = ~self.is_in(column, levels) & ~missing
        if unknown.any():
            found = self.values_in(unknown, column)
            self.complain(
                unknown,
                column,
                f"{self.quoted(unknown, column)} is not among the declared levels "
                f"{yaml_text(list(levels))}.{did_you_mean(found[0], levels)} Add it under factors. "
                + drop_hint(column=column, values=found[:SHOWN]),
            )
        return text.set_categories([level for level in levels if level in text.categories])

    def typed(self, columns: Iterable[str], roles: "Roles") -> pd.DataFrame:
        """Factors and ids as categoricals, and the rest as numbers."""
        typed: dict[str, pd.Categorical | np.ndarray] = {}
        for column in columns:
            if roles.is_label(column):
                typed[column] = self.labels(column, roles.factors.get(column))
                continue
            typed[column] = values = self.numbers(column, could_be_factor=True)
            for variable in sorted(v for v in roles.variables if v.column == column):
                bad = np.isfinite(values) & ~np.isfinite(transformed(variable, values))
                found = self.quoted(bad, column)
                self.complain(bad, column, f"{variable} is undefined for {found}.")
        while self.must_be_numbers:
            if (column := self.must_be_numbers.pop()) not in typed:
                self._numbers_or_missing(column)
        return pd.DataFrame(typed, index=pd.RangeIndex(len(self)))

    def _check_ids(self, column: str, text: pd.Categorical) -> None:
        spellings = by_fold(text.categories.tolist())
        twins = next((names for names in spellings.values() if len(names) > 1), None)
        if twins and self.id_case != "distinct":
            self.complain(
                self.is_in(column, twins[1:]),
                column,
                f"'{twins[1]}' may be another spelling of '{twins[0]}'. {ID_CASE_HINT}",
            )
        # "new." would otherwise pass for a stimulus other than "new", and so for a signal.
        declared = by_fold(self.declared.get(column, ()))
        for spelling, (label, *_) in spellings.items() if declared else ():
            if spelling not in declared and (meant := declared.get(spelling.strip(".,;:*_'\" "))):
                cause = f"{_shown(label)} may be a slip for '{meant[0]}'."
                fix = "Correct it, or list all the column's levels under factors."
                self.complain(self.is_in(column, [label]), column, f"{cause} {fix}")
        for label in (name for word in FOOTERS for name in spellings.get(word, ())):
            rows = self.is_in(column, [label])
            is_last = np.diff(self.file_of, append=-1) != 0
            if not (rows & ~is_last).any():
                hint = drop_hint(column=column, values=[label])
                self.complain(rows, column, f"'{label}' looks like a row of totals. {hint}")

    def _complain_of_missing(
        self, column: str, is_label: bool, allowed: Sequence[str] = ()
    ) -> np.ndarray:
        missing = self.is_missing(column, is_label) & ~self.is_in(column, allowed)
        hint = drop_hint(column=column, missing="true")
        what = "'{}' or '{}'".format(*self.spans[column]) if column in self.spans else "the value"
        self.complain(missing, column, f"{what} is missing. {hint}")
        return missing


class Roles:
    """Which columns hold labels, and how the formulas use the others."""

    def __init__(
        self, formulas: Iterable[Formula], factors: Mapping[str, list[str]], ids: Iterable[str] = ()
    ) -> None:
        formulas = list(formulas)
        self.factors = factors
        self.ids = {*ids, *(column for f in formulas for column in f.grouping_columns)}
        terms = [t for f in formulas for t in sum(f.groups.values(), f.terms)]
        self.variables = {variable for term in terms for variable in term}
        problems = []
        for variable in sorted(self.variables):
            name = variable.column
            if name in self.ids and name not in factors:
                problems.append(
                    f"'{name}' identifies units or groups, so it is not read as a number. List "
                    f"its levels under factors, write (1 | {name}), or for a trend use a copy "
                    "of the column under another name."
                )
            elif variable.transform and name in factors:
                problems.append(f"{variable}: '{name}' is a factor, and cannot be transformed.")
        if problems:
            raise StopsumError(*problems)

    def is_label(self, column: str) -> bool:
        return column in self.factors or column in self.ids


def absent(columns: Iterable[str], *tables: Table) -> list[str]:
    """A problem for each column that none of the tables has."""
    present = list(dict.fromkeys(str(n) for table in tables for n in [*table.header, *table.frame]))
    listed = f" The columns are: {', '.join(present[:30])}{', ...' * (len(present) > 30)}."
    pattern = next((table.pattern for table in tables if table.pattern), None)

    def hint(column: str) -> str:
        if close := did_you_mean(column, present):
            return close
        named = pattern and f"{{{column}}}".join(pattern.rsplit("*", 1))
        return listed + (
            f" To take it from the file names, write {yaml_text(named)}." * bool(named)
        )

    return [
        f"{' and '.join(table.name for table in tables)}: there is no column '{column}'."
        + hint(column)
        for column in dict.fromkeys(columns)
        if not any(column in table for table in tables)
    ]


def stop_on(problems: Sequence[str]) -> None:
    if problems:
        raise StopsumError(*dict.fromkeys(problems))
