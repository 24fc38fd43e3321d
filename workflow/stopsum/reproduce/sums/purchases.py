"""The CDNOW sample's well-known counts of repeat purchases."""

from collections.abc import Iterator

from stopsum.core.files import read_json
from stopsum.paths import StudyFiles
from stopsum.reproduce.result import Result, near


def results() -> Iterator[Result]:
    design = read_json(StudyFiles("purchases").data_record)["design"]
    yield near("Customers", design["units"], 2357, 0)
    yield near("Customers with no repeat purchase", design["empty units"], 1411, 0)
    yield near("Repeat purchases", design["events"], 2457, 0)
