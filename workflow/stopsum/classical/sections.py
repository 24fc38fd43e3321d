"""What the steps that write a report's classical sections share."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from stopsum.classical.files import ClassicalFiles
from stopsum.report.pages import data_url
from stopsum.study import load_study
from stopsum.sums.schema import SumsStudy

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def open_study(path: str) -> tuple[SumsStudy, ClassicalFiles]:
    study = load_study(Path(path))
    assert isinstance(study, SumsStudy)
    return study, ClassicalFiles(study.name)


def inline(figure: "Figure") -> str:
    """The source of an image that needs no file."""
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return data_url(drawing.getvalue(), ".svg")
