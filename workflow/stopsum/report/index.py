"""The page that lists a run's studies."""

from typing import Any

from stopsum.core.files import read_json
from stopsum.paths import INDEX, StudyFiles
from stopsum.plan import Plan
from stopsum.report.pages import write_page


def write_index(plan: Plan, not_run: dict[str, str]) -> None:
    """`not_run` gives the reason for each study that has no current report."""
    rows = []
    for name in plan.listed:
        study = plan.study(name)
        row: dict[str, Any] = {"name": name, "title": (study and study.title) or name}
        if name in not_run:
            rows.append(row | {"reason": not_run[name]})
        else:
            rows.append(row | {"reason": None, "summary": read_json(StudyFiles(name).summary)})
    write_page(INDEX, "index.html", studies=rows)
