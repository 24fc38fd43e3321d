"""The study's design. Quick to import, since the workflow reads it."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

from stopsum.paths import REPRODUCTION_RESULTS

FOLDER = REPRODUCTION_RESULTS / "power"
TABLE = FOLDER / "cells.csv"
SECTION = FOLDER / "section.html"

RUNS = 10_000
DISTRIBUTIONS = ("lognormal", "gamma")
SIZES = (25, 50, 100, 200)
EFFECTS = (-0.8, -0.5, -0.2, 0.2, 0.5, 0.8)

COUNT_MEAN, COUNT_SHAPE = 10, 10
LOG_MEAN, LOG_SD = 6.81, 0.447
GAMMA_SHAPE, GAMMA_SCALE = 4, 250


def frequency_ratio(effect: float) -> float:
    """The mean moves by that many of the first group's SDs."""
    return 1 + effect * math.sqrt(COUNT_MEAN + COUNT_MEAN**2 / COUNT_SHAPE) / COUNT_MEAN


def magnitude_ratio(effect: float) -> float:
    return 1 + effect * 500 / 1000


@dataclass(frozen=True)
class Batch:
    """The simulated studies that cells which differ only in their magnitude effect share."""

    distribution: str
    size: int
    frequency: float

    @property
    def name(self) -> str:
        return f"{self.distribution}_{self.size}_{self.frequency:g}"

    @property
    def cells(self) -> list[tuple[str, float]]:
        """Each cell's scenario and magnitude effect."""
        effect = self.frequency
        if not effect:
            return [("no effect", 0.0), *(("magnitude only", other) for other in EFFECTS)]
        cells = [("frequency only", 0.0), ("same", effect)]
        # The paper counts 48 opposing cells, which is each pair once from either side.
        cells += [("opposite, by frequency", -effect), ("opposite, by magnitude", -effect)]
        if self.size <= 50 and (other := {0.2: 0.5, 0.5: 0.2}.get(abs(effect))):
            cells.append(("same, unequal", math.copysign(other, effect)))
        return cells


BATCHES = {
    (batch := Batch(*values)).name: batch
    for values in itertools.product(DISTRIBUTIONS, SIZES, (0.0, *EFFECTS))
}


def batch_file(name: str) -> Path:
    return FOLDER / "batches" / f"{name}.json"
