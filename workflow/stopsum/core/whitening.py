"""Scaling the global parameters' coordinates, so that each has an SD near 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stopsum.core.cmdstan import log_density
from stopsum.core.coordinates import Point, Space, inverse_root

STRIDE = 2.0  # SDs
PROBES = 4


@dataclass(frozen=True)
class Whitened:
    data: dict[str, Any]  # all of the program's
    drift: float  # about how many SDs the posterior lies from the origin, in the worst direction


def whiten(space: Space, point: Point) -> Whitened:
    data = space.stan_data(point)
    warp = {"n_warped": len(space.scales), "warped": space.scales + 1}
    data |= warp | {"global_root": _by_curvature(space, data)}

    size, others = space.n_global, space.n_effects + space.model.n_latent
    typical = np.random.default_rng(0).standard_normal((PROBES, others))
    points = np.zeros((1 + 2 * size + 2 * PROBES, size + others))
    points[1 : 1 + 2 * size, :size] = STRIDE * np.r_[np.eye(size), -np.eye(size)]
    points[1 + 2 * size :, size:] = np.r_[typical, -typical]
    try:
        found = log_density(space.model.program, data, points)
    except RuntimeError:  # Stan refuses a point that far out
        return Whitened(data, np.inf)
    # An SD that the data barely see has a longer tail than its curvature shows.
    drops = np.fmax(found[0, 0] - found[1 : 1 + 2 * size, 0], 0.1).reshape(2, size)
    data["global_root"] *= (STRIDE / np.sqrt(2 * drops)).clip(0.5, 3).max(axis=0)
    # With few levels the SDs are uncertain, which widens all the rest as it widens Student's t.
    fewest = min((len(block.levels) for block in space.hierarchy.blocks), default=np.inf)
    data["global_root"] *= min(1 + 3 / fewest, 1.2)
    slopes = found[1 + 2 * size :, 1 : 1 + size].mean(axis=0)
    return Whitened(data, float(np.nan_to_num(np.abs(slopes), nan=np.inf).max()))


def _by_curvature(space: Space, data: dict[str, Any]) -> np.ndarray:
    size, step = space.n_global, 0.02
    points = np.zeros((size + 1, size + space.n_effects + space.model.n_latent))
    points[1:, :size] = step * np.eye(size)
    gradients = log_density(space.model.program, data, points)[:, 1 : size + 1]
    root = data["global_root"] @ inverse_root((gradients[0] - gradients[1:]) / step, 1e-9)
    # A flat direction at the mode says nothing about the posterior's width; the priors limit it.
    widest = max(1.5, np.linalg.norm(np.linalg.inv(space.prior_map) * data["prior_scale"], 2))
    left, widths, _ = np.linalg.svd(root)
    return (left * np.minimum(widths, widest)) @ left.T
