"""Members of a group who are too unlike the rest to come from the same population."""

import numpy as np
from scipy.special import stdtrit

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import Posterior

FALSE_ALARMS = 0.005  # over all the members and terms of a study
FEWEST_MEMBERS = 6


def distance_from_others(values: np.ndarray) -> np.ndarray:
    """Each value's distance from the mean of the others on the last axis, in their SDs."""
    size = values.shape[-1]
    gap = values - values.mean(axis=-1, keepdims=True)
    squares = (gap**2).sum(axis=-1, keepdims=True) - gap**2 * size / (size - 1)
    return gap * size / (size - 1) / np.sqrt(np.maximum(squares / (size - 2), 1e-300))


def wild_members(hierarchy: Hierarchy, posterior: Posterior) -> list[str]:
    """A warning for the member of each grouping that stands furthest apart, if too far."""
    values, warnings = posterior.values(400), {}
    for block in hierarchy.blocks:
        if (size := len(block.levels)) < FEWEST_MEMBERS:
            continue
        effects = values[:, block.columns].reshape(-1, *block.shape)
        distance = np.median(distance_from_others(effects), axis=0)
        chance = FALSE_ALARMS / (2 * posterior.effects.shape[-1])
        term, level = np.unravel_index(np.abs(distance).argmax(), distance.shape)
        if abs(far := distance[term, level]) > -stdtrit(size - 2, chance) * np.sqrt(1 + 1 / size):
            warnings[block.name] = (
                f"One {block.name} stands apart: {block.name} {block.level_names[level]} is "
                f"{abs(far):.1f} SDs {'above' if far > 0 else 'below'} the others in "
                f"{' '.join(hierarchy.term_names(block)[term])}. Check those records. If they are "
                "faulty, drop them under data.exclude; if not, report the results both ways."
            )
    return list(warnings.values())
