"""Recovery of the values that the simulated studies were drawn from."""

from collections.abc import Iterator

from stopsum.datasets.simulated import TRUTH
from stopsum.reproduce.result import Result, recovered
from stopsum.reproduce.sums import SUITES


def results() -> Iterator[Result]:
    for study in SUITES["replicas"].studies:
        yield from recovered(study, TRUTH[study])
