"""A power analysis as a section of a report, or as the whole report of a study with no data."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from stopsum import RESULTS_FORMAT
from stopsum.classical.planning.steps import MOST_FAILED, smallest
from stopsum.classical.sections import inline, open_study
from stopsum.core.files import read_json, write_json
from stopsum.report.drawing import INK, panels
from stopsum.report.pages import write_page
from stopsum.sums import count_families, magnitude_families


def people_needed(rows: pd.DataFrame, target: float) -> int | None:
    """Between the two sizes that bracket the target. A probit is near linear in sqrt(people)."""
    rows = rows[rows["failed"] <= MOST_FAILED * rows["runs"]]
    reached = np.flatnonzero(rows["power"] >= target)
    if not len(reached) or not reached[0]:
        return None
    pair = rows.iloc[reached[0] - 1 : reached[0] + 1]
    edge = 0.5 / pair["runs"]
    probits = ndtri(pair["power"].clip(edge, 1 - edge))
    return int(np.ceil(np.interp(ndtri(target), probits, np.sqrt(pair["people"])) ** 2 - 1e-9))


def warnings_of(table: pd.DataFrame, check: dict[str, Any] | None) -> list[str]:
    found = []
    if (table["failed"] > MOST_FAILED * table["runs"]).any():
        found.append(
            f"In some designs over {MOST_FAILED:.0%} of the simulated studies could not be tested, "
            "as when a group has no event. Those designs are not recommended."
        )
    spread = table["estimate_se"] * np.sqrt(table["runs"] - table["failed"])
    biased = (table["estimate"] - table["effect"]).abs() > 0.25 * spread + 3 * table["estimate_se"]
    found += [
        f"The quick test's estimate of {term} on {part} is off the true effect, so its power is "
        "not that of the Bayesian fit."
        for part, term in table.loc[biased, ["part", "term"]].drop_duplicates().to_numpy()
    ]
    found += [
        f"The quick test and the Bayesian fit do not agree on {row['term']} on {row['part']}, so "
        "take its power as a rough guide."
        for row in (check["agreement"] if check else ())
        if not row["agrees"]
    ]
    if check and not check["agreement"]:
        found.append("No Bayesian fit of the check converged, so the quick test is unchecked.")
    return found


def _curves(rows: pd.DataFrame, target: float) -> str:
    parts = list(rows["part"].unique())
    figure, axes = panels(len(parts), 3, 2.7)
    for ax, part in zip(axes, parts, strict=True):
        for at, (trials, line) in enumerate(rows[rows["part"] == part].groupby("trials")):
            values = line["people"], line["power"], 2 * line["power_se"]
            ax.errorbar(*values, marker="osD^v"[at % 5], ms=4, label=f"{trials} a person")
        ax.axhline(target, color=INK, lw=0.6, ls=":")
        ax.set(title=part, xlabel="people", ylim=(0, 1.02))
    axes[0].set_ylabel("power")
    legend = axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=5, title="trials")
    return inline(figure)


def _term(rows: pd.DataFrame, target: float) -> dict[str, Any]:
    parts = {}
    for part, own in rows.groupby("part", sort=False):
        best = smallest(own, target)
        parts[part] = {
            "effect": own["effect"].iloc[-1],
            "smallest": None if best is None else best.to_dict(),
            "needed": {
                trials: needed
                for trials, line in own.groupby("trials")
                if (needed := people_needed(line, target))
            },
        }
    designs = [own.to_dict("records") for _, own in rows.groupby(["trials", "people"])]
    return {"parts": parts, "designs": designs, "figure": _curves(rows, target)}


def write(path: str) -> None:
    study, files = open_study(path)
    assert study.power
    record, plan = read_json(files.record("power")), read_json(files.record("power_plan"))
    table = pd.DataFrame(record["rows"])
    write_page(
        files.section("power"),
        "power.html",
        study=study,
        plan=plan,
        counts=count_families.TITLES[plan["counts"]["family"]],
        magnitudes=magnitude_families.TITLES[study.magnitude.family[0]],
        check=record["check"],
        warnings=warnings_of(table, record["check"]),
        terms={t: _term(rows, study.power.target) for t, rows in table.groupby("term", sort=False)},
    )


def write_planned(path: str) -> None:
    study, files = open_study(path)
    record = read_json(files.record("power"))
    summary = {"format_version": RESULTS_FORMAT, "planned": True, "data": {"simulated": True}}
    warnings = warnings_of(pd.DataFrame(record["rows"]), record["check"])
    write_json(files.summary, summary | {"fits": {}, "warnings": warnings})
    section = files.section("power").read_text(encoding="utf-8")
    write_page(files.report, "power_report.html", study=study, section=section)
