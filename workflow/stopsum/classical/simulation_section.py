"""The simulation method's tables, and its section of a report, beside the Bayesian fits."""

from typing import Any

import pandas as pd

from stopsum.classical.sections import inline, open_study
from stopsum.classical.simulation_method import (
    FAMILIES,
    RUNS,
    Simulation,
    simulation_method,
    why_not,
)
from stopsum.core.files import read_json
from stopsum.core.prepared import load_prepared, write_csv
from stopsum.errors import StopsumError
from stopsum.report.pages import write_page
from stopsum.sums.data import Observed

DRAWN_TERMS = 9


def write(path: str) -> None:
    study, files = open_study(path)
    observed = Observed.of(study, load_prepared(files, study.factors))
    found: list[Simulation] = []
    if not (reason := why_not(study, observed)):
        try:
            families = [family for family in study.magnitude.family if family in FAMILIES]
            found = [simulation_method(study, observed, family) for family in families]
        except StopsumError as error:
            reason = str(error)
    if reason and study.simulation:
        raise StopsumError(f"{study.path}: simulation: the method cannot be run, because {reason}.")
    for name, tables in {
        "simulation": {f"simulation_{one.family}": one.effects for one in found},
        "simulation_totals": {f"simulation_{one.family}": one.totals for one in found},
    }.items():
        table = pd.DataFrame(columns=["fit"])
        if tables:
            table = pd.concat(tables, names=["fit"]).reset_index("fit")
        write_csv(files.table(name), table, "%.6g")
    summary = read_json(files.summary)
    write_page(
        files.section("simulation"),
        "classical_simulation.html",
        reason=reason,
        runs=RUNS,
        summary=summary,
        is_poisson=study.frequency.family == "poisson",
        is_truncated=study.data.units is None,
        simulations=[(one, _beside(one, summary)) for one in found],
        figure=_histograms(found) if found and found[0].draws else None,
    )


def _beside(simulation: Simulation, summary: dict[str, Any]) -> dict[str, Any]:
    """Each effect by simulation and by the Bayesian fits of the same family."""
    fits = [name for name in summary["fits"] if name.partition("_")[2] == simulation.family]
    bayesian = {(row["fit"], row["part"], row["term"]): row for row in summary["effects"]}
    return {
        "titles": [summary["fits"][fit]["title"].partition(",")[0] for fit in fits],
        "rows": [
            [row, *(bayesian.get((fit, row["part"], row["term"])) for fit in fits)]
            for row in simulation.effects.to_dict("records")
        ],
    }


def _histograms(found: list[Simulation]) -> str:
    from stopsum.report.drawing import INK, panels

    terms = list(found[0].draws)[:DRAWN_TERMS]
    figure, axes = panels(len(terms), 3, 2.2)
    for ax, term in zip(axes, terms, strict=True):
        for one in found:
            ax.hist(one.draws[term], 40, histtype="step", lw=1.2, label=f"{one.family} magnitudes")
        ax.axvline(0, color=INK, lw=0.6, ls=":")
        ax.set(title=term, xlabel="effect on the log total", ylabel="runs")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return inline(figure)
