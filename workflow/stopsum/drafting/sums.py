"""Drafting a study of sums."""

from argparse import Namespace

import numpy as np

from stopsum.core.design import distinct_by
from stopsum.core.schema import Span
from stopsum.core.table import Table, yaml_text
from stopsum.datasets.tidy import add_span
from stopsum.drafting import columns
from stopsum.drafting.columns import chosen, distinct, is_numeric, line, named, varies
from stopsum.errors import StopsumError


def draft(events: Table, units: Table | None, person: str, options: Namespace) -> list[str]:
    """The lines that follow the sources."""
    unit = [column for name in options.unit or () for column in chosen(events, name)]
    unit = unit or _unit(events, units, person)
    magnitude, span = _magnitude(events, unit, options.magnitude)
    taken = [*unit, person, magnitude, *span]
    if units is None:
        steady = [c for c in events.frame if c in unit or not varies(events, c, unit)]
        table = events.subset(np.isin(np.arange(len(events)), distinct_by(events.frame, unit)[0]))
    else:
        steady, table = list(units.frame), units
    exposure = named("exposure", steady)[:1]
    ordinals = [*named("trial", steady), *named("session", steady)]
    candidates = [c for c in steady if c not in (person, magnitude, *span, *exposure, *ordinals)]
    factors = columns.factors_among(table, candidates)
    groups = []
    if person in table and distinct(table, [person]) < len(table):
        groups = [person, *columns.crossed_items(table, person, [person, *factors])]
    formula = columns.formula(table, factors, groups)
    unused = dict.fromkeys([*events.frame, *table.frame])
    spans = (
        [f"  spans: {yaml_text({magnitude: {'start': span[0], 'end': span[1]}})}"] if span else []
    )
    no_units = line("  # units: units.csv", "one row a unit; needed if some have no event")
    return [
        *[no_units] * (units is None),
        line(f"  unit: {yaml_text(unit)}", "the columns that identify one sum"),
        *[f"  participant: {yaml_text(person)}"] * (person != unit[0]),
        *spans,
        line(f"  magnitude: {yaml_text(magnitude)}", "the size of one event"),
        *(line(f"  exposure: {yaml_text(c)}", "how long each unit was observed") for c in exposure),
        line("  exclude:", "nothing is dropped unless it is listed here"),
        *(
            columns.suggested_exclusions(events, unit, [magnitude])
            + columns.suggested_exclusions(table, [], exposure)
            or [f"    # - {{column: {yaml_text(magnitude)}, below: 80}}"]
        ),
        *columns.factor_lines(
            {factor: columns.levels(table, factor) for factor in factors},
            [c for c in unused if c not in (*taken, *factors, *groups, *exposure)],
        ),
        line("frequency:", "how many events a unit has"),
        f"  formula: {formula}",
        line("magnitude:", "how large its events are"),
        f"  formula: {formula}",
        line("  family: gamma", "[gamma, lognormal] fits both and compares them"),
    ]


def _unit(events: Table, units: Table | None, person: str) -> list[str]:
    """The person and the trial, and whatever else tells the units table's rows apart."""
    shared = [column for column in events.frame if units is None or column in units]
    if person not in shared:
        raise StopsumError(f"Both tables need the column '{person}'. Or name the ids with --unit.")
    unit, trials = [person], named("trial", shared)[:1]
    if units is None:
        for column in [*(trials or named("item", shared)[:1]), *named("session", shared)]:
            unit += [column] * varies(events, column, unit)
        return unit
    for column in [*trials, *named("session", shared), *named("item", shared), *shared]:
        unit += [column] * varies(units, column, unit)
    return unit


def _magnitude(events: Table, unit: list[str], name: str | None) -> tuple[str, list[str]]:
    """Its column, and the start and end that it is made from, if any."""
    others = [column for column in events.frame if column not in unit]

    def numeric(role: str) -> list[str]:
        return [column for column in named(role, others) if is_numeric(events, column)]

    if found := chosen(events, name) or numeric("magnitude"):
        return found[0], []
    if (starts := numeric("start")) and (ends := numeric("end")):
        column = "span" if "duration" in events else "duration"
        add_span(events, column, Span(start=starts[0], end=ends[0]))
        return column, [starts[0], ends[0]]
    found = [c for c in others if is_numeric(events, c) and varies(events, c, unit)]
    if len(found) != 1:
        raise StopsumError(
            f"{events.name}: which column has the size of each event? Name it with --magnitude, "
            f"or for yes/no trials give --stimulus and --response. There are: {', '.join(others)}."
        )
    return found[0], []
