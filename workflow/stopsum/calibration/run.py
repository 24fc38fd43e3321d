"""Running the cases, in batches that a cluster can spread, and reporting them."""

import importlib
import pkgutil
import sys
from functools import cache
from pathlib import Path

import pandas as pd

from stopsum.calibration.case import Case, judge
from stopsum.core.prepared import write_csv
from stopsum.core.seeds import study_rng
from stopsum.errors import StopsumError
from stopsum.report.pages import write_page

BATCH = 250


@cache
def cases() -> dict[str, Case]:
    """The CASES of every module here."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {name: importlib.import_module(f"stopsum.calibration.{name}") for name in names}
    return {
        f"{name}.{key}": case
        for name, module in modules.items()
        for key, case in getattr(module, "CASES", {}).items()
    }


def batches() -> list[str]:
    return [
        f"{name}-{first}"
        for name, case in cases().items()
        for first in range(0, case.replicates, BATCH)
    ]


def replicate(name: str, numbers: range) -> pd.DataFrame:
    rows = []
    for number in numbers:
        try:
            rows.append(dict(cases()[name].run(study_rng(number, name))))
        except (RuntimeError, ValueError) as error:
            print(f"{name}, replicate {number}, could not be fitted: {error}", file=sys.stderr)
            rows.append({})
    return pd.DataFrame(rows)


def run_batch(output: str) -> None:
    name, _, first = Path(output).stem.rpartition("-")
    last = min(int(first) + BATCH, cases()[name].replicates)
    table = replicate(name, range(int(first), last))
    if table.columns.empty:
        raise StopsumError(f"{name}: no replicate could be fitted.")
    write_csv(Path(output), table, "%.5f")


def _judged(paths: tuple[str, ...]) -> pd.DataFrame:
    tables: dict[str, list[pd.DataFrame]] = {}
    for path in paths:
        table = pd.read_csv(path, skip_blank_lines=False)
        tables.setdefault(Path(path).stem.rpartition("-")[0], []).append(table)
    return judge(cases(), {name: pd.concat(parts) for name, parts in tables.items()})


def write_calibration(page: str, *paths: str) -> None:
    write_page(Path(page), "calibration.html", rows=_judged(paths).to_dict("records"))


def require_calibration(*paths: str) -> None:
    judged = _judged(paths).query("kind != 'comparison'")
    failed = judged[~judged["passed"]]
    print(f"Calibration: {len(judged) - len(failed)} passed, {len(failed)} failed")
    if len(failed):
        raise StopsumError(failed.to_string(index=False))
