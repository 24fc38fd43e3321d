"""The page that lists a run's studies."""

from typing import Any

from stopsum.core.files import read_json
from stopsum.paths import INDEX, StudyFiles
from stopsum.plan import Plan
from stopsum.report.pages import write_page
from stopsum.report.verdict import Verdict


def write_index(plan: Plan, not_run: dict[str, str]) -> None:
    """`not_run` gives the reason for each study that has no current report."""
    rows: list[dict[str, Any]] = []
    for name in plan.listed:
        study = plan.study(name)
        row: dict[str, Any] = {"name": name, "title": (study and study.title) or name}
        if name in not_run:
            rows.append(row | {"reason": not_run[name]})
        else:
            summary = read_json(StudyFiles(name).summary)
            verdict = None if summary.get("planned") else Verdict.of(summary)
            rows.append({**row, "reason": None, "summary": summary, "verdict": verdict})
    write_page(INDEX, "index.html", studies=rows)
