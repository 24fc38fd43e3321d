"""The outcome of one check, and what most checks share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from scipy.stats import norm

from stopsum.core.files import read_json
from stopsum.core.prepared import read_csv
from stopsum.paths import StudyFiles


@dataclass(frozen=True)
class Result:
    quantity: str
    expected: str
    ours: str
    status: Literal["passed", "failed", "held", "not held", "not checkable", "for comparison"]
    note: str = ""  # how it was judged, or why it could not be


def claim(words: str, ours: str, holds: bool, criterion: str) -> Result:
    """A published claim that does not hold is reported, and fails nothing."""
    return Result(words, "stated in words", ours, "held" if holds else "not held", criterion)


def judged(quantity: str, expected: str, ours: str, passed: bool) -> Result:
    return Result(quantity, expected, ours, "passed" if passed else "failed")


def near(quantity: str, ours: float, expected: float, tolerance: float) -> Result:
    digits = max(len(f"{tolerance:.10f}".rstrip("0").partition(".")[2]), 3) if tolerance else 0
    wanted = f"{expected:,.10g} within {tolerance:g}" if tolerance else f"{expected:,.10g}"
    return judged(quantity, wanted, f"{ours:,.{digits}f}", abs(ours - expected) <= tolerance)


def between(quantity: str, ours: float, low: float, high: float) -> Result:
    return judged(quantity, f"{low:g} to {high:g}", f"{ours:.4g}", low <= ours <= high)


def estimates(study: str, table: Literal["effects", "parameters"], fit: str) -> pd.DataFrame:
    """One fit's rows, indexed by "part term"."""
    rows = read_csv(getattr(StudyFiles(study), table), ["fit", "part", "term"])
    rows = rows[rows["fit"] == fit]
    return rows.set_index(rows["part"].astype(str) + " " + rows["term"].astype(str))


def converged(study: str) -> Iterator[Result]:
    for name, fit in read_json(StudyFiles(study).summary)["fits"].items():
        found = fit["convergence"]
        yield judged(
            f"{study}, {name}: convergence",
            "R-hat under 1.01, bulk ESS of 400, no divergence",
            f"{found['rhat']:.4f}, {found['ess_bulk']:,.0f}, {found['divergences']}",
            not fit["shortfalls"],
        )


def recovered(study: str, truth: dict[str, float]) -> Iterator[Result]:
    """Each true value is within a limit that all of them together pass 99 times in 100."""
    fit = next(iter(read_json(StudyFiles(study).summary)["fits"]))
    rows = estimates(study, "parameters", fit)
    # The count family is chosen afresh, and its dispersion is not comparable across families.
    truth = {name: value for name, value in truth.items() if name != "frequency log(dispersion)"}
    limit = norm.isf(0.005 / len(truth))
    for name, value in truth.items():
        mean, sd = rows.loc[name, ["mean", "sd"]]
        wanted, ours = f"{value:.3f} within {limit:.1f} SDs", f"{mean:.3f} (SD {sd:.3f})"
        yield judged(f"{study}: {name}", wanted, ours, abs(mean - value) <= limit * sd)
