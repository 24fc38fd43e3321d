"""The probability of each answer, right in both tails."""

import numpy as np
from scipy.special import log_ndtr


def log_between(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """log(Phi(upper) - Phi(lower)). One of the two may be infinite."""
    near, far = log_ndtr(np.minimum(upper, -lower)), log_ndtr(np.minimum(lower, -upper))
    with np.errstate(divide="ignore"):
        return near + np.log(-np.expm1(far - near))


def padded(cuts: np.ndarray, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
    """With the two ends of the axis added along the last dimension."""
    return np.pad(cuts, [(0, 0)] * (cuts.ndim - 1) + [(1, 1)], constant_values=(low, high))


def log_probabilities(cuts: np.ndarray) -> np.ndarray:
    """Of each answer, from the standardised thresholds along the last dimension."""
    edges = padded(cuts)
    return log_between(edges[..., :-1], edges[..., 1:])
