"""Recovery in the replica of Aribarg, Pieters and Wedel's study."""

from collections.abc import Iterator

from stopsum.datasets.simulated import TRUTH
from stopsum.reproduce.result import Result, recovered


def results() -> Iterator[Result]:
    return recovered("advertisement_gaze", TRUTH["advertisement_gaze"])
