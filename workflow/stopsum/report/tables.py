"""The report's tables: as text for a page, and as CSV and LaTeX files."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.files import write_text
from stopsum.core.prepared import write_csv
from stopsum.core.wording import number, percent, with_interval

LONG = 45  # rows, past which a table is folded away
_LATEX = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {symbol: f"{{{symbol}}}" for symbol in "[]*"}  # which a line break would take as its own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "\r": " ",
    }
)


def latex(text: str) -> str:
    return text.translate(_LATEX)


@dataclass(frozen=True)
class Table:
    name: str
    section: str
    caption: str
    frame: pd.DataFrame
    folded: bool = False

    @property
    def is_numeric(self) -> list[bool]:
        """By column. An estimate with its interval counts as a number."""
        return [
            pd.api.types.is_numeric_dtype(column)
            or bool(column.astype(str).str.fullmatch(r"([-\d.,e+]+ \[.*\])?").all())
            for _, column in self.frame.items()
        ]

    @property
    def cells(self) -> list[tuple[str, ...]]:
        return list(zip(*(_texts(column) for _, column in self.frame.items()), strict=True))

    def save(self, folder: Path, simulated: bool) -> dict[str, Path]:
        """The files by format."""
        paths = {"CSV": folder / f"{self.name}.csv", "LaTeX": folder / f"{self.name}.tex"}
        labelled = self.frame.assign(Data="simulated") if simulated else self.frame
        write_csv(paths["CSV"], labelled, "%.6g")
        heading, *rows = (
            " & ".join(map(latex, row)) + r" \\" for row in [self.frame.columns, *self.cells]
        )
        lines = [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            rf"\caption{{{latex(self.caption)}{' Simulated data.' * simulated}}}",
            rf"\begin{{tabular}}{{{''.join('lr'[numeric] for numeric in self.is_numeric)}}}",
            *[r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"],
            r"\end{tabular}",
            r"\end{table}",
        ]
        write_text(paths["LaTeX"], "\n".join(lines) + "\n")
        return paths


def _texts(column: pd.Series) -> list[str]:
    """Numbers that were rounded keep their decimals, and others get three significant digits."""
    if not pd.api.types.is_numeric_dtype(column):
        return ["" if pd.isna(value) else str(value) for value in column]
    values = column.to_numpy(float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    for decimals in range(4):
        if (finite == finite.round(decimals)).all():
            return [f"{x:z,.{decimals}f}" if math.isfinite(x) else number(x) for x in values]
    return [number(value) for value in values]


def study_tables(summary: dict[str, Any]) -> list[Table]:
    """The model's own tables, and those that every study has."""
    own: dict[str, Table] = {}
    for record in summary["tables"]:
        name, frame = record["name"], pd.DataFrame(record["data"], columns=record["columns"])
        if name in own:
            frame = pd.concat([own[name].frame, frame], ignore_index=True)
        folded = record["folded"] or len(frame) > LONG
        own[name] = Table(name, record["section"], record["caption"], frame, folded)
    tables = [*_of_data(summary["data"]), _convergence(summary["fits"]), *own.values()]
    has_own = any(table.section == "effects" for table in tables)
    for at, name in enumerate(summary["fits"]):
        tables.append(_estimates(summary, name, "effects", folded=has_own or at > 0))
        tables.append(_estimates(summary, name, "parameters", folded=at > 0))
    return [table for table in tables if len(table.frame)]


def _of_data(data: dict[str, Any]) -> list[Table]:
    frames = {
        "design": ("The data analysed.", [data["design"]]),
        "exclusions": ("Exclusions, in the order applied.", data["exclusions"]),
        "exclusions_by_condition": (
            "Exclusions by condition.",
            data.get("exclusions_by_condition"),
        ),
    }
    return [
        Table(name, "data", caption, pd.DataFrame(rows).rename(columns=str.capitalize))
        for name, (caption, rows) in frames.items()
        if rows
    ]


def _convergence(fits: dict[str, Any]) -> Table:
    rows = []
    for fit in fits.values():
        worst = fit["convergence"]
        row = {
            "Model": fit["title"],
            "Chains": fit["shape"][0],
            "Draws each": fit["shape"][1],
            "R-hat": round(worst["rhat"], 3),
            "Bulk ESS": np.round(worst["ess_bulk"]),
            "Tail ESS": np.round(worst["ess_tail"]),
        }
        if depths := fit["tree_depths"]:
            row["Divergences"] = worst["divergences"]
            row["At max depth"] = sum(depths[fit["sampler"]["max_treedepth"] :])
            row["E-BFMI"] = round(worst["bfmi"], 2)
        rows.append(row)
    caption = "The worst value in each fit, over parameters and effects."
    return Table("convergence", "convergence", caption, pd.DataFrame(rows))


def _estimates(summary: dict[str, Any], name: str, kind: str, folded: bool) -> Table:
    rows = pd.DataFrame([row for row in summary[kind] if row["fit"] == name])
    columns = {"part": "Part", "term": "Term", "mean": "Mean", "sd": "SD"}
    frame = rows.rename(columns=columns | {"lower": "Lower", "upper": "Upper"})
    frame = frame[[*columns.values(), "Lower", "Upper"]]
    caption = f"{summary['fits'][name]['title']}: {kind}"
    if kind == "effects" and summary["log_scale"]:
        ends = np.exp(rows[["mean", "lower", "upper"]].clip(upper=700))
        frame["Ratio or value"] = [with_interval(*row) for row in ends.to_numpy()]
        caption += " on the log scale"
    frame["R-hat"] = rows["rhat"].round(3)
    frame["Bulk ESS"], frame["Tail ESS"] = rows["ess_bulk"].round(), rows["ess_tail"].round()
    caption += f", with {percent(summary['interval'])} intervals."
    return Table(f"{kind}_{name}", kind, caption, frame, folded)
