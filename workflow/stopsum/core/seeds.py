"""Random numbers that follow from a study's seed."""

import numpy as np


def study_rng(seed: int, *purpose: str) -> np.random.Generator:
    """A stream of its own for each purpose, so that results never depend on job order."""
    return np.random.default_rng([seed, *"/".join(purpose).encode()])
