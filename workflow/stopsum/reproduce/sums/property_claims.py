"""The Wisconsin fund's counts for 2010, as in Frees et al.'s Loss Data Analytics."""

from collections.abc import Iterator

from stopsum.core.prepared import read_csv
from stopsum.paths import StudyFiles
from stopsum.reproduce.result import Result, near


def results() -> Iterator[Result]:
    n = read_csv(StudyFiles("property_claims").counts, []).query("year == 2010")["n"]
    yield near("Policies in 2010", len(n), 1110, 0)
    yield near("Claims in 2010", n.sum(), 1377, 0)
    yield near("Percent of them with no claim", 100 * (n == 0).mean(), 63.7, 0.05)
