"""Each effect of a sums model in words: as a ratio, and in the data's own unit."""

import numpy as np

from stopsum.core.contrasts import RAISED, Comparison, compare
from stopsum.core.findings import Draws
from stopsum.core.wording import bounds, estimate, listed, number
from stopsum.sums.effects import Expected, study_comparisons, study_rows, thinned_rows
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import SumsStudy

BASELINE_ROWS = 1000


def measure_of(study: SumsStudy) -> str:
    return study.data.measure or f"units of {study.data.magnitude or study.data.total}"


def sentences(
    study: SumsStudy, model: SumsModel, coefficients: np.ndarray, effects: Draws
) -> list[str]:
    frame, weights = study_rows(study, model)
    _, *wanted = study_comparisons(study, frame, weights)
    if len(frame) > BASELINE_ROWS:
        occurs, _, total = Expected(model, coefficients.mean(axis=0)[None]).by_row(frame)
        frame, weights = thinned_rows(frame, weights, np.exp(occurs + total)[0], BASELINE_ROWS)
    # What a comparison subtracts is its baseline. An interaction has none.
    baselines = [
        Comparison(
            c.name, tuple((-weight, setting) for weight, setting in c.settings if weight < 0)
        )
        for c in wanted
        if c.name in study.contrasts or len(c.settings) == 2
    ]
    levels = compare(baselines, frame, weights, Expected(model, coefficients).averaged)
    contrasted = {column for contrast in study.contrasts.values() for column in contrast.of}
    said = []
    for comparison in wanted:
        own = {part: draws for (part, term), draws in effects.items() if term == comparison.name}
        if comparison.name in contrasted and abs(own["total"].mean()) < 1e-3:
            continue  # a step of 1 is too small to read, and the study's contrast takes a real one
        if (baseline := levels.get(("total", comparison.name))) is None:
            said.append(_interaction(study, comparison, own))
        else:
            said.append(_effect(study, comparison, own, np.exp(baseline)))
    return said or [_level(study, {part: draws for (part, _), draws in effects.items()})]


def _level(study: SumsStudy, draws: dict[str, np.ndarray]) -> str:
    total, count, size = (
        estimate(draws[part], study.interval, np.exp)
        for part in ("total", "frequency", "magnitude")
    )
    where = f" at {study.data.exposure} 1" if study.data.exposure else ""
    return (
        f"The expected total{where} is {total} {measure_of(study)}: {count} events of "
        f"{size} {measure_of(study)} each."
    )


def _change(study: SumsStudy, comparison: Comparison) -> str:
    if contrast := study.contrasts.get(comparison.name):
        of, against = (
            ", ".join(f"{column} {' or '.join(values)}" for column, values in side.items())
            for side in (contrast.of, contrast.against)
        )
        return f"For {comparison.name} ({of} against {against})"
    (_, ((column, value),)), (_, reference) = comparison.settings
    if value is RAISED:
        return f"With {column} higher by 1"
    return f"With {column} {value} rather than {reference[0][1]}"


def _ratio(draws: np.ndarray, interval: float) -> str:
    return estimate(draws, interval, np.exp) if np.ptp(draws) > 1e-10 else "1 by the formulas"


def _doubt(draws: np.ndarray, interval: float) -> str:
    _, lower, upper = bounds(draws, interval)
    return " The data leave the direction open." if lower < 0 < upper else ""


def _effect(
    study: SumsStudy, comparison: Comparison, draws: dict[str, np.ndarray], baseline: np.ndarray
) -> str:
    """The difference is shared between count and magnitude in proportion to their log ratios."""
    interval, measure, total = study.interval, measure_of(study), draws["total"]
    difference = baseline * np.expm1(total)
    per_log = np.divide(difference, total, out=baseline.copy(), where=total != 0)
    count, size = (per_log * draws[part] for part in ("frequency", "magnitude"))
    change = estimate(difference, interval)
    decimals = len(change.split()[0].partition(".")[2])
    amounts = [f"{x.mean():+z,.{decimals}f} {measure}" for x in (count, size)]
    text = (
        f"{_change(study, comparison)}, the expected total is "
        f"{_ratio(draws['total'], interval)} times as large: a change of "
        f"{change} {measure}, from {number(baseline.mean())}. Of this, "
        f"{amounts[0]} comes from the number of events (ratio "
        f"{_ratio(draws['frequency'], interval)}) and {amounts[1]} from their size (ratio "
        f"{_ratio(draws['magnitude'], interval)})."
    )
    if "occurrence" in draws:
        text += f" The chance of any event has a ratio of {_ratio(draws['occurrence'], interval)}."
    return text + _doubt(draws["total"], interval).replace("direction", "total's direction")


def _interaction(study: SumsStudy, comparison: Comparison, draws: dict[str, np.ndarray]) -> str:
    first, *others = (
        f"{column} higher by 1" if value is RAISED else f"{column} {value}"
        for column, value in comparison.settings[0][1]
    )
    total, count, size = (
        _ratio(draws[part], study.interval) for part in ("total", "frequency", "magnitude")
    )
    subject = f"the ratio of totals for {first}"
    if len(others) > 1:
        subject = f"the interaction in totals of {listed([first, *others[:-1]])}"
    return (
        f"With {others[-1]}, {subject} is multiplied by {total}: by {count} for the number of "
        f"events and {size} for their size.{_doubt(draws['total'], study.interval)}"
    )
