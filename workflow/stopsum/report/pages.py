"""Rendering the HTML pages. Each is one file that needs no network."""

import base64
import math
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from stopsum import __version__
from stopsum.core.files import read_json, write_text
from stopsum.core.schema import Study
from stopsum.core.wording import number, percent
from stopsum.paths import StudyFiles
from stopsum.report.verdict import Verdict

MEDIA_TYPES = {
    ".svg": "image/svg+xml",
    ".pdf": "application/pdf",
    ".csv": "text/csv;charset=utf-8",
    ".tex": "text/x-tex;charset=utf-8",
}
_HEADING = re.compile(r'<h2 id="([\w-]+)"[^>]*>(.*?)</h2>', re.DOTALL)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stopsum.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, percent=percent, exp=lambda x: math.exp(min(x, 700)))
    environment.globals["version"] = __version__
    return environment


def write_page(path: Path, template: str, **content: Any) -> None:
    write_text(path, _templates().get_template(template).render(content))


def data_url(content: bytes, suffix: str) -> str:
    return f"data:{MEDIA_TYPES[suffix]};base64,{base64.b64encode(content).decode()}"


def embedded(path: Path) -> str:
    return data_url(path.read_bytes(), path.suffix)


def write_report(study: Study, files: StudyFiles, sections: list[Path]) -> None:
    """`sections` are HTML fragments that other steps have rendered."""
    from stopsum.report.paper import paper
    from stopsum.report.provenance import provenance
    from stopsum.report.tables import study_tables

    summary = read_json(files.summary)
    verdict = Verdict.of(summary)
    figures = [
        figure
        | {kind: embedded(files.figures / f"{figure['name']}.{kind}") for kind in ("svg", "pdf")}
        for figure in read_json(files.figures / "figures.json")
    ]
    folder, tables, downloads = files.folder / "tables", study_tables(summary), {}
    for stale in [*folder.glob("*.csv"), *folder.glob("*.tex")]:
        stale.unlink()
    for table in tables if verdict.usable else ():
        saved = table.save(folder, summary["data"]["simulated"])
        downloads[table.name] = [(kind, path.name, embedded(path)) for kind, path in saved.items()]
    fragments = [section.read_text(encoding="utf-8") for section in sections]
    write_page(
        files.report,
        "study.html",
        study=study,
        summary=summary,
        verdict=verdict,
        figures=figures,
        tables=tables,
        downloads=downloads,
        paper=paper(study, summary) if verdict.usable else None,
        provenance=provenance(study, summary),
        sections=fragments,
        further_headings=_HEADING.findall("".join(fragments)),
    )
