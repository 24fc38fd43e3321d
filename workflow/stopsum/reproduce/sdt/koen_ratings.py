"""Vuorre's unequal-variance fit of Koen's ratings.

His thresholds vary between people in another way, so ours need only fall in his intervals.
"""

from collections.abc import Iterator

from stopsum.reproduce.result import Result, between, estimates


def results() -> Iterator[Result]:
    means = estimates("koen_ratings", "effects", "stan")["mean"]
    yield between("Shift of the mean (published: 1.63)", means["sensitivity Intercept"], 1.33, 1.94)
    yield between("Log SD ratio (published: 0.28)", means["variance Intercept"], 0.10, 0.45)
