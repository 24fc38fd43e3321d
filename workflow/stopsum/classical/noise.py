"""Sums of the magnitudes' noise, drawn without their events where the family allows it."""

import numpy as np

from stopsum.sums.magnitude_families import draw_noise

EVENTS_AT_ONCE = 500_000


def draw_noise_sums(
    family: str, n: np.ndarray, spread: np.ndarray | float, rng: np.random.Generator
) -> np.ndarray:
    """For counts of at least 1. A mean of n gamma or inverse Gaussian draws keeps its family."""
    if family != "lognormal":
        return n * draw_noise(family, spread / np.sqrt(n), rng)
    sums, spreads = np.empty(len(n)), np.broadcast_to(spread, n.shape).astype(np.float32)
    breaks = np.flatnonzero(np.diff(n.cumsum() // EVENTS_AT_ONCE)) + 1
    for units in map(slice, np.r_[0, breaks], np.r_[breaks, len(n)]):
        sizes = n[units]
        logs = rng.standard_normal(sizes.sum(), np.float32)
        logs *= spreads[units].repeat(sizes)
        sums[units] = np.add.reduceat(np.exp(logs, out=logs), sizes.cumsum() - sizes)
    return sums
