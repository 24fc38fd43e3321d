"""The tables of predicted totals, and their section of a report."""

from typing import Any

import pandas as pd

from stopsum.classical.files import new_rows
from stopsum.classical.prediction import Asked, Predictor, conditions, why_not
from stopsum.classical.sections import open_study
from stopsum.core.design import is_factor
from stopsum.core.diagnostics import shortfalls
from stopsum.core.posterior import load_posterior
from stopsum.core.prepared import load_prepared, write_csv
from stopsum.core.schema import Source
from stopsum.core.seeds import study_rng
from stopsum.core.table import Roles, absent, stop_on, yaml_text
from stopsum.datasets.tidy import read_source
from stopsum.errors import StopsumError
from stopsum.report.pages import write_page
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import SumsStudy
from stopsum.sums.summary import fitted_model

SHOWN_ROWS = 12


def read_rows(study: SumsStudy, model: SumsModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns of the new file that the model uses, and those that name its rows."""
    path, exposure = new_rows(study), study.data.exposure
    if path is None or not path.is_file():
        raise StopsumError(
            f"{study.path}: prediction.rows: there is no file '{study.prediction.rows}'. "
            "Paths start from the study file's folder."
        )
    # It is read as a units table would be, so that ids and labels are spelt as in the fit.
    data = study.data.model_copy(update={"units": Source(path=study.prediction.rows)})
    table = read_source(study.model_copy(update={"data": data}), "units")
    formulas = [part.formula for part in model.hierarchy.parts.values()]
    predictors = list(dict.fromkeys(c for formula in formulas for c in formula.predictors))
    stop_on(absent([*predictors, *filter(None, [exposure])], table))
    stop_on([] if len(table) else [f"{path}: there are no rows to predict."])
    units = model.observed.units
    for column in (c for c in predictors if is_factor(units[c])):
        levels = list(units[column].cat.categories)
        unknown = ~table.is_in(column, levels)
        table.complain(
            unknown,
            column,
            f"'{', '.join(table.values_in(unknown, column)[:5])}' is not among the levels that "
            f"were fitted, {yaml_text(levels)}.",
        )
    stop_on(table.problems)
    groups = [c for formula in formulas for c in formula.grouping_columns if c in table]
    used = [column for column in dict.fromkeys(predictors + groups) if column != exposure]
    frame = table.typed(used, Roles(formulas, study.factors))
    if exposure:
        frame[exposure] = table.positive_numbers(exposure, "an exposure")
    # A row to predict is corrected or removed, since data.exclude does not apply to it.
    stop_on([problem.partition(" To drop such rows")[0] for problem in table.problems])
    names = table.frame[[c for c in study.data.unit if c in table and c not in frame]]
    return frame, names


def write(path: str) -> None:
    study, files = open_study(path)
    fit, tables, content = study.fits[0], {}, dict[str, Any]()
    reason: str | None = "the published model does not describe the events of a new unit"
    if fit.startswith("joint"):
        posterior = load_posterior(files.posterior(fit))
        model = fitted_model(study, load_prepared(files, study.factors), fit, posterior)
        reason = why_not(model)
        if shortfalls(posterior.record["convergence"]):
            reason = "the fit did not converge"
    if reason and study.prediction.rows and "converge" not in reason:
        raise StopsumError(f"{study.path}: prediction.rows: no prediction, because {reason}.")
    if not reason:
        asked, cells = Asked(study.prediction.quantiles, study.interval), conditions(model)
        frame, names = read_rows(study, model) if study.prediction.rows else (None, None)
        predictor, rng = Predictor.of(model, posterior), study_rng(study.seed, "prediction")
        try:
            tables["conditions"] = pd.concat([cells, predictor.each(cells, asked, rng)], axis=1)
        except StopsumError:
            reason = "a unit has too many events to simulate"
        if frame is not None:
            tables["rows"] = pd.concat([names, frame, predictor.each(frame, asked, rng)], axis=1)
            tables["portfolio"] = predictor.summed(frame, asked, rng)
            tables["portfolio"].insert(0, "rows", len(frame))
        content = {
            "has_groups": bool(model.hierarchy.blocks),
            "has_numbers": not all(is_factor(column) for _, column in cells.items()),
        }
    for name in ["conditions", *["rows", "portfolio"] * bool(study.prediction.rows)]:
        table = tables.get(name, pd.DataFrame(columns=["total_mean"]))
        results = table.columns[table.columns.get_loc("p_zero") :] if name in tables else []
        rounded = {column: table[column].map("{:.6g}".format).astype(float) for column in results}
        write_csv(files.table(f"predicted_{name}"), table.assign(**rounded))
    write_page(
        files.section("totals"),
        "classical_totals.html",
        study=study,
        reason=reason,
        tables={name: _shown(t, name == "conditions") for name, t in tables.items()},
        **content,
    )


def _shown(table: pd.DataFrame, whole: bool) -> dict[str, Any]:
    return {
        "labels": list(table.columns[: table.columns.get_loc("p_zero")]),
        "rows": (table if whole else table.head(SHOWN_ROWS)).to_dict("records"),
        "count": len(table),
        "has_zeros": bool((table["p_zero"] >= 0.0005).any()),
    }
