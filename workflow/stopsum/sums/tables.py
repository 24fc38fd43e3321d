"""From a sums study's sources to its long table of events and its count table of units."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.design import distinct_by, distinct_rows
from stopsum.core.exclusions import applies_to, describe, matches
from stopsum.core.prepared import Prepared
from stopsum.core.spelling import by_fold, folded
from stopsum.core.table import ID_CASE_HINT, Roles, Table, absent, drop_hint, stop_on
from stopsum.sums.formulas import formulas_of
from stopsum.sums.schema import SumsStudy


def prepare(study: SumsStudy, sources: Mapping[str, Table]) -> Prepared:
    data = study.data
    reshape = _Reshape(study, sources)
    reshape.check_columns()
    events, units, ledger = reshape.exclude()
    if events is None:
        assert units is not None
        long, counts = pd.DataFrame(columns=data.unit), reshape.from_totals(units)
    else:
        long, counts = reshape.from_events(events, units)
    if not counts["n"].any():
        stop_on([f"{study.path}: no event is left to analyse. Check data.exclude."])
    design = {
        "participants": counts[data.person].nunique(),
        "units": len(counts),
        "empty units": int((counts["n"] == 0).sum()),
        "events": int(counts["n"].sum()),
    }
    record = {"design": design, "exclusions": ledger, "exclusions_by_condition": reshape.by_level}
    return Prepared(long, counts, record)


class _Reshape:
    def __init__(self, study: SumsStudy, sources: Mapping[str, Table]) -> None:
        self.study, self.data = study, study.data
        self.events, self.units = sources.get("events"), sources.get("units")
        self.tables = [table for table in (self.events, self.units) if table is not None]
        formulas = formulas_of(study)
        self.roles = Roles(formulas.values(), study.factors, [*self.data.unit, self.data.person])
        self.for_magnitude = formulas.pop("magnitude").columns
        orders = [part.autocorrelation for part in (study.frequency, study.magnitude)]
        self.unit_order, self.event_order = (lag.order if lag else None for lag in orders)
        for_units = [*self.data.unit, self.data.person]
        for_units += [column for formula in formulas.values() for column in formula.columns]
        for_units += filter(None, [self.data.exposure, self.unit_order])
        self.for_units = list(dict.fromkeys(for_units))
        self.by_level: list[dict[str, Any]] = []

    def check_columns(self) -> None:
        data, used = self.data, self.for_units + self.for_magnitude
        problems = [problem for table in self.tables for problem in absent(data.unit, table)]
        if self.events is not None:
            problems += absent(filter(None, [data.magnitude, self.event_order]), self.events)
        elif self.units is not None:
            problems += absent(filter(None, [data.count, data.total]), self.units)
        excluded_by = [column for rule in data.exclude for column in rule.columns]
        others = [c for c in [*used, *excluded_by, *self.study.factors] if c not in data.unit]
        problems += absent(others, *self.tables)
        problems += [
            f"{self.study.path}: '{column}' cannot be a predictor or an id, because it names an "
            "outcome (results call the count n, and the sum total). Rename or remove it."
            for column in used
            if column in ("n", "total", data.magnitude, data.count, data.total)
        ]
        stop_on(problems)

    def exclude(self) -> tuple[Table | None, Table | None, list[dict[str, Any]]]:
        """A rule on a column of the units drops those units, and their events with them."""
        events, units = self.events, self.units
        keep_event = np.ones(0 if events is None else len(events), bool)
        keep_unit = np.ones(0 if units is None else len(units), bool)
        event_key, unit_key = self._keys(events, units)
        if events is not None and units is not None and not self.data.id_case:
            self._check_spellings(events, units, ~np.isin(event_key, unit_key))
        ledger = []
        for rule in self.data.exclude:
            before = keep_event.sum(), keep_unit.sum(), np.unique(event_key[keep_event])
            had_event, had_unit = keep_event.copy(), keep_unit.copy()
            on_magnitude = self.data.magnitude in rule.columns
            if rule.unmatched:
                keep_event &= np.isin(event_key, unit_key) | (units is None)
            elif units is not None and applies_to(rule, units) and not on_magnitude:
                keep_unit &= ~matches(rule, units, self.roles)
                gone = np.setdiff1d(unit_key, unit_key[keep_unit])
                keep_event &= ~np.isin(event_key, gone)
                if events is not None and applies_to(rule, events):
                    keep_event &= np.isin(event_key, unit_key) | ~matches(rule, events, self.roles)
            elif events is not None and applies_to(rule, events):
                keep_event &= ~matches(rule, events, self.roles)
            else:
                stop_on([f"data.exclude: no one table has all the columns of '{describe(rule)}'."])
            emptied = np.setdiff1d(before[2], event_key[keep_event])
            ledger.append(
                {
                    "rule": describe(rule),
                    "events": before[0] - keep_event.sum(),
                    "units": len(emptied) if units is None else before[1] - keep_unit.sum(),
                    "units left empty": np.isin(emptied, unit_key[keep_unit]).sum(),
                }
            )
            lost = had_event & ~keep_event
            if units is None:
                firsts = np.unique(event_key, return_index=True)[1]
                lost_units = np.isin(np.arange(len(lost)), firsts[emptied])
            else:
                lost_units = had_unit & ~keep_unit
            self.by_level += [
                {
                    "rule": describe(rule),
                    "condition": condition,
                    "events": (lost & of_events).sum(),
                    "units": (lost_units & of_units).sum(),
                    "share of events": (lost & of_events).sum() / max(of_events.sum(), 1),
                }
                for condition, of_events, of_units in self._conditions(event_key, unit_key)
            ]
        return (
            None if events is None else events.subset(keep_event),
            None if units is None else units.subset(keep_unit),
            ledger,
        )

    def _conditions(
        self, event_key: np.ndarray, unit_key: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each declared level, with its events and its units (or its events again)."""
        for column, levels in self.study.factors.items():
            for level in levels:
                if self.units is not None and column in self.units:
                    of_units = self.units.is_in(column, [level])
                    of_events = np.isin(event_key, unit_key[of_units])
                else:
                    of_units = of_events = self.tables[0].is_in(column, [level])
                    if self.units is not None:
                        of_units = np.isin(unit_key, event_key[of_events])
                yield f"{column} {level}", of_events, of_units

    def _keys(self, events: Table | None, units: Table | None) -> list[np.ndarray]:
        """One number for each distinct unit, on the events and on the units."""
        tables = [table for table in (events, units) if table is not None]
        columns = [
            pd.api.types.union_categoricals([table.frame[column] for table in tables]).codes
            for column in self.data.unit
        ]
        keys = distinct_rows(columns, len(columns[0]))[1]
        return np.split(keys, [0 if events is None else len(events)])

    def _unit_rule(self, table: Table, rows: np.ndarray) -> str:
        return drop_hint(where={c: table.values_in(rows, c)[0] for c in self.data.unit})

    def _typed(self, table: Table, columns: list[str]) -> pd.DataFrame:
        frame = table.typed([c for c in columns if c != self.data.exposure], self.roles)
        if self.data.exposure in columns:
            frame[self.data.exposure] = table.positive_numbers(self.data.exposure, "an exposure")
        return frame

    def _unit_table(self, units: Table, columns: list[str]) -> pd.DataFrame:
        first, key = distinct_by(units.frame, self.data.unit)
        repeated = np.bincount(key, minlength=len(first))[key] > 1
        if repeated.any():
            units.complain(
                repeated,
                ", ".join(self.data.unit),
                "a unit is listed more than once. Remove the copy, or add the column that tells "
                f"them apart to data.unit. {self._unit_rule(units, repeated)}",
            )
        return self._typed(units, columns)

    def from_totals(self, units: Table) -> pd.DataFrame:
        count, total = str(self.data.count), str(self.data.total)
        counts = self._unit_table(units, list(dict.fromkeys(self.for_units + self.for_magnitude)))
        n, sums = units.numbers(count), units.numbers(total)
        bad = (n < 0) | (n % 1 > 0)
        found = units.quoted(bad, count)
        units.complain(bad, count, f"a count is a whole number from 0 up, not {found}.")
        bad = ((n > 0) & (sums <= 0)) | ((n == 0) & (np.abs(sums) > 0))
        units.complain(bad, total, "a total is 0 where the count is 0, and above 0 elsewhere.")
        self._check_unit_order(units, counts)
        stop_on(units.problems)
        counts = counts.assign(n=n.astype(int), total=sums)
        return counts.sort_values(self.data.unit, ignore_index=True)

    def from_events(self, events: Table, units: Table | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        data, magnitude = self.data, str(self.data.magnitude)
        used = list(dict.fromkeys(self.for_units + self.for_magnitude))
        own = [column for column in used if units is None or column not in units]
        long = self._typed(events, own)
        long[magnitude] = events.positive_numbers(magnitude, "a magnitude")
        if units is None:
            first, unit = distinct_by(events.frame, data.unit)
            counts = pd.DataFrame(index=range(len(first)))
        else:
            counts = self._unit_table(units, [column for column in used if column in units])
            unit = self._match(events, units, list(counts.columns))
        matched = unit >= 0
        n = np.bincount(unit[matched], minlength=len(counts))
        first = np.zeros(len(counts), int)
        first[unit[matched][::-1]] = np.flatnonzero(matched)[::-1]
        for column in own if len(events) else ():
            text = events.frame[column].array.codes
            values = text if self.roles.is_label(column) else np.nan_to_num(long[column])
            known = long[column].notna().to_numpy()  # the others have been reported
            changes = matched & known & known[first[unit]] & (values != values[first[unit]])
            if not changes.any() and n.all():
                counts[column] = long.pop(column).array[first]
            elif column in self.for_units:
                self._refuse_event_column(events, column, changes)
        order = self._event_order(events, unit)
        if units is not None:
            self._check_unit_order(units, counts)
        elif len(events):
            self._check_unit_order(
                events.subset(np.isin(np.arange(len(unit)), first)), counts, first
            )
        stop_on([problem for table in self.tables for problem in table.problems])

        counts = counts[[column for column in used if column in counts]]
        ranking = counts.sort_values(data.unit).index.to_numpy()
        rows = np.lexsort([order, np.argsort(ranking)[unit]])
        long = pd.concat(
            [f.reset_index(drop=True) for f in (counts.iloc[unit[rows]], long.iloc[rows])], axis=1
        )
        if self.event_order and self.event_order not in long:
            long[self.event_order] = order[rows]
        counts = counts.assign(n=n).iloc[ranking].reset_index(drop=True)
        unit = np.arange(len(counts)).repeat(counts["n"])
        return long, counts.assign(total=np.bincount(unit, long[magnitude], len(counts)))

    def _match(self, events: Table, units: Table, columns: list[str]) -> np.ndarray:
        """Each event's row in the units table, or -1."""
        event_key, unit_key = self._keys(events, units)
        row = np.full(len(event_key) + len(unit_key), -1)
        row[unit_key] = np.arange(len(unit_key))
        unit = row[event_key]
        if (unit < 0).any():
            ids = ", ".join(events.values_in(unit < 0, column)[0] for column in self.data.unit)
            events.complain(
                unit < 0,
                ", ".join(self.data.unit),
                f"the event's unit ({ids}) is not in {units.name}. Add the unit there. "
                + drop_hint(unmatched="true"),
            )
        for column in columns if len(units) else ():
            if column in events and column not in self.data.unit:
                both = pd.api.types.union_categoricals([t.frame[column] for t in (events, units)])
                here, there = np.split(both.codes, [len(events)])
                differs = (unit >= 0) & (here != there[unit]) & ~events.is_missing(column, True)
                if not self.roles.is_label(column):
                    differs &= events.parsed(column) != units.parsed(column)[unit]
                if differs.any():
                    events.complain(
                        differs,
                        column,
                        f"the value differs from its unit's in {units.name}. Correct one, or "
                        f"rename one of the columns. {self._unit_rule(events, differs)}",
                    )
        return unit

    def _check_spellings(self, events: Table, units: Table, unmatched: np.ndarray) -> None:
        """Before the exclusions, which could drop such events as having no unit."""
        for column in self.data.unit if unmatched.any() else ():
            known = by_fold(units.frame[column].unique().tolist())
            for value in events.values_in(unmatched, column):
                if value not in (twins := known.get(folded(value), [value])):
                    cause = f"'{value}' may be the '{twins[0]}' of {units.name}. {ID_CASE_HINT}"
                    events.complain(events.is_in(column, [value]), column, cause)
                    break

    def _refuse_event_column(self, events: Table, column: str, changes: np.ndarray) -> None:
        if changes.any():
            events.complain(
                changes,
                column,
                "the value changes within a unit, and only the magnitude formula can use such a "
                "column. Move it there, or add it to data.unit. "
                + self._unit_rule(events, changes),
            )
        else:
            events.problems.append(
                f"{self.tables[-1].name}: needs a column '{column}', because units without "
                f"events cannot take it from {events.name}."
            )

    def _event_order(self, events: Table, unit: np.ndarray) -> np.ndarray:
        if not self.event_order:
            return np.arange(len(unit))
        order = events.numbers(self.event_order)
        _refuse_ties(events, self.event_order, order, unit, "events of a unit")
        return order

    def _check_unit_order(
        self, table: Table, counts: pd.DataFrame, first: np.ndarray | None = None
    ) -> None:
        """`first` places each row of the counts among the table's rows, when they differ."""
        if self.unit_order and self.unit_order in counts and self.data.person in counts:
            person = counts[self.data.person].array.codes
            person = person if first is None else person[np.argsort(first)]
            order = table.numbers(self.unit_order)
            _refuse_ties(table, self.unit_order, order, person, "units of a participant")


def _refuse_ties(
    table: Table, column: str, order: np.ndarray, group: np.ndarray, what: str
) -> None:
    pair = distinct_rows([group, order], len(order))[1]
    tied = (np.bincount(pair)[pair] > 1) & ~np.isnan(order) & (group >= 0)
    table.complain(tied, column, f"two {what} share a place in the order. Give each its own.")
