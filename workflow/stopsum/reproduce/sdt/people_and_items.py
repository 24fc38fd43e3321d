"""Pratte, Rouder and Morey's ratings: the design, and that the fit describes the answers."""

from collections.abc import Iterator

import numpy as np

from stopsum.core.files import read_json
from stopsum.paths import StudyFiles
from stopsum.reproduce.result import Result, near

DESIGN = {"trials": 46_495, "levels of participant": 97, "levels of word": 480}


def results() -> Iterator[Result]:
    summary = read_json(StudyFiles("people_and_items").summary)
    for what, count in DESIGN.items():
        yield near(what.capitalize(), summary["data"]["design"][what], count, 0)
    shares = summary["fits"]["stan"]["details"]["proportions"]
    gap = np.abs(np.subtract(shares["observed"], shares["median"])).max()
    yield near("Largest gap between a rating's observed and predicted share", gap, 0, 0.02)
