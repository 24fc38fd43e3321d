"""stopsum check: a study's design, as it was understood."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from stopsum.analysis import prepare
from stopsum.core.design import is_factor
from stopsum.core.prepared import Prepared
from stopsum.core.schema import Study
from stopsum.study import load_study, stage, study_names

LISTED = 12


def describe_study(path: Path) -> str:
    """Raises with every problem that was found."""
    study_names([path])
    study = load_study(path)
    if getattr(study, "is_planned", False):
        from stopsum.classical.planning.steps import check_planned

        return f"{path}: ready to run\n  {check_planned(study)}"
    prepared = prepare(study)
    rows = list(_rows(study, prepared))
    width = max(len(label) for label, _ in rows)
    simulated = " (simulated data)" if prepared.record["simulated"] else ""
    return "\n".join(
        [f"{path}: ready to run{simulated}", *(f"  {k:{width}}  {text}" for k, text in rows)]
    )


def _rows(study: Study, prepared: Prepared) -> Iterator[tuple[str, str]]:
    for label, count in prepared.record["design"].items():
        yield label, _shown(count)
    counts, long = prepared.counts, prepared.long
    formulas = stage(study, "formulas").formulas_of(study).values()
    described = [getattr(study.data, key, None) for key in ("magnitude", "exposure")]
    described += [*study.factors, *(column for f in formulas for column in f.predictors)]
    for column in dict.fromkeys(filter(None, described)):
        if column in counts and "total" in counts:
            yield column, _summary(counts[column], "units")
        elif column in counts and is_factor(counts[column]):
            yield column, _levels(counts.groupby(column)["n"].sum(), "trials")
        elif column in long:
            yield column, _summary(long[column], "events")
    for entry in prepared.record["exclusions"]:
        numbers = [f"{key} {_shown(n)}" for key, n in entry.items() if key != "rule"]
        yield "excluded", f"{entry['rule']}: {', '.join(numbers)}"
    yield "fits", ", ".join(study.fits) or "none"


def _shown(value: object) -> str:
    return value if isinstance(value, str) else f"{value:,}"


def _summary(column: pd.Series, what: str) -> str:
    if is_factor(column):
        return _levels(column.value_counts(sort=False), what)
    return f"a number from {column.min():.6g} to {column.max():.6g}, mean {column.mean():.6g}"


def _levels(sizes: pd.Series, what: str) -> str:
    first, *others = sizes.items()
    texts = [f"{first[0]} (the reference, {first[1]:,} {what})"]
    texts += [f"{level} ({size:,})" for level, size in others]
    return ", ".join(texts[:LISTED] + [f"and {len(texts) - LISTED} more"] * (len(texts) > LISTED))
