"""From the tests of many simulated studies to power."""

from typing import Any

import numpy as np


def tally(estimate: np.ndarray, error: np.ndarray, limit: np.ndarray | float) -> dict[str, Any]:
    """Power among the runs that could be tested. The others are counted apart."""
    fitted = np.isfinite(estimate + limit) & (error > 1e-12)
    rejected, estimate = (np.abs(estimate) > limit * error)[fitted], estimate[fitted]
    found = {"runs": len(fitted), "failed": int((~fitted).sum())}
    if len(estimate) < 2:
        return found | dict.fromkeys(["power", "power_se", "estimate", "estimate_se"], np.nan)
    return found | {
        "power": rejected.mean(),
        "power_se": rejected.std() / np.sqrt(len(estimate)),
        "estimate": estimate.mean(),
        "estimate_se": estimate.std() / np.sqrt(len(estimate)),
    }
