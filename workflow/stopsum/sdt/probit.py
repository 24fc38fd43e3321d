"""The probability of each answer, right in both tails."""

import numpy as np
from scipy.special import log_ndtr, ndtr


def log_phi(x: np.ndarray) -> np.ndarray:
    """Of an array. SciPy's log_ndtr takes three times as long, so it serves the far tail only."""
    with np.errstate(divide="ignore"):
        values = np.log(ndtr(x))
    if (is_far := x < -30).any():
        values[is_far] = log_ndtr(x[is_far])
    return values


def log_between(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """log(Phi(upper) - Phi(lower)). One of the two may be infinite."""
    near, far = log_phi(np.minimum(upper, -lower)), log_phi(np.minimum(lower, -upper))
    with np.errstate(divide="ignore"):
        return near + np.log(-np.expm1(far - near))


def padded(cuts: np.ndarray, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
    """With the two ends of the axis added along the last dimension."""
    return np.pad(cuts, [(0, 0)] * (cuts.ndim - 1) + [(1, 1)], constant_values=(low, high))


def log_probabilities(cuts: np.ndarray) -> np.ndarray:
    """Of each answer, from the standardised thresholds along the last dimension."""
    edges = padded(cuts)
    return log_between(edges[..., :-1], edges[..., 1:])
