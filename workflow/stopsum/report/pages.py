"""Rendering the HTML pages. Each is one file that needs no network."""

import base64
import math
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from stopsum import __version__
from stopsum.core.files import read_json, write_text
from stopsum.core.schema import Study
from stopsum.core.wording import number
from stopsum.paths import StudyFiles


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("stopsum.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, exp=lambda x: math.exp(min(x, 700)))
    environment.globals["version"] = __version__
    return environment


def write_page(path: Path, template: str, **content: Any) -> None:
    write_text(path, _templates().get_template(template).render(content))


def embedded(path: Path) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"


def write_report(study: Study, files: StudyFiles, sections: list[Path]) -> None:
    """`sections` are HTML fragments that other steps have rendered."""
    summary = read_json(files.summary)
    figures = [
        figure | {"source": embedded(files.figures / f"{figure['name']}.svg")}
        for figure in read_json(files.figures / "figures.json")
    ]
    content = {"study": study, "summary": summary, "figures": figures}
    fragments = [section.read_text(encoding="utf-8") for section in sections]
    write_page(files.report, "study.html", sections=fragments, **content)
