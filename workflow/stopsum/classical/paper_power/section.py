"""Gathering the batches into one table, and showing what the paper's Tables 2 to 6 describe."""

from typing import Any

import pandas as pd

from stopsum.classical.paper_power import cells
from stopsum.classical.sections import inline
from stopsum.core.files import read_json
from stopsum.core.prepared import write_csv
from stopsum.report.drawing import COLOURS, INK, panels
from stopsum.report.pages import write_page

CELL = ["frequency_effect", "magnitude_effect"]
POWER_TABLES = {
    "Table 3: an effect on magnitudes only": ("magnitude only", ["magnitude", "total"]),
    "Table 4: an effect on frequency only": ("frequency only", ["frequency", "total"]),
    "Table 5: equal effects in opposite directions": (
        "opposite, by frequency",
        ["frequency", "magnitude", "total"],
    ),
    "Table 6: effects in the same direction": ("same", ["frequency", "magnitude", "total"]),
}


def matched(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose model is the one that the magnitudes were drawn from."""
    return table[(table["part"] == "frequency") | (table["model"] == table["distribution"])]


def _shown(rows: pd.DataFrame, index: list[str], columns: list[str], value: str) -> dict[str, Any]:
    wide = rows.pivot_table(value, index, columns)
    return {
        "index": [name.replace("_", " ").capitalize() for name in index],
        "groups": wide.columns.get_level_values(0).value_counts(sort=False).to_dict(),
        "columns": list(wide.columns.get_level_values(1)),
        "rows": list(zip(wide.index, wide.to_numpy(), strict=True)),
    }


def _curves(rows: pd.DataFrame) -> str:
    figure, axes = panels(len(POWER_TABLES), 2, 2.6)
    for ax, (title, (scenario, _)) in zip(axes, POWER_TABLES.items(), strict=True):
        along = CELL[scenario == "magnitude only"]
        own = rows[rows["scenario"].isin([scenario, "no effect"]) & (rows["part"] == "total")]
        for at, (size, line) in enumerate(own.sort_values(along).groupby("size")):
            style = {"marker": "osD^"[at], "ms": 4, "color": COLOURS[at]}
            ax.plot(line[along], line["power"], label=f"{size} a group", **style)
        ax.axhline(0.05, color=INK, lw=0.6, ls=":")
        label = f"{along.replace('_', ' ')}, in SDs"
        ax.set(title=title, xlabel=label, ylabel="power for the total", ylim=(0, 1.02))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return inline(figure)


def write() -> None:
    table = pd.DataFrame([row for n in cells.BATCHES for row in read_json(cells.batch_file(n))])
    write_csv(cells.TABLE, table, "%.6g")
    null = table[table["scenario"] == "no effect"]
    layout = ["distribution", "part", "model"], ["test", "size"]
    tests = pd.concat(
        [null.assign(test="normal test"), null.assign(test="t test", power=null["power_by_t"])]
    )
    by_distribution = {
        distribution: {
            title: _shown(
                rows[rows["scenario"].str.startswith(scenario) & rows["part"].isin(parts)],
                CELL,
                ["part", "size"],
                "power",
            )
            for title, (scenario, parts) in POWER_TABLES.items()
        }
        for distribution, rows in matched(table).groupby("distribution", sort=False)
    }
    write_page(
        cells.SECTION,
        "power_paper.html",
        runs=table["runs"].iloc[0],
        failed=table["failed"].max(),
        largest_error=table["power_se"].max(),
        null_error=null["power_se"].max(),
        type_one=_shown(tests, *layout, "power"),
        by_distribution=by_distribution,
        figure=_curves(matched(table).query("distribution == 'lognormal'")),
    )
