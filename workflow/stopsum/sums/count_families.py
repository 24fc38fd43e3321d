"""Distributions of a unit's count, by its log mean and one log dispersion.

exp(log dispersion) is 1/sqrt(shape) - 0.01 for the negative binomial, the SD of the log rate for
the Poisson-lognormal, and nu - 1 for the Conway-Maxwell-Poisson, whose mean is only close to
exp(log mean).
"""

import numpy as np
from scipy.special import gammaln, logsumexp

from stopsum.sums.quadrature import log_normal_mixture

STAN_CODES = {
    None: 0,
    "poisson": 1,
    "negative_binomial": 2,
    "poisson_lognormal": 3,
    "com_poisson": 4,
}
TITLES = {
    "poisson": "Poisson",
    "negative_binomial": "negative binomial",
    "poisson_lognormal": "Poisson-lognormal",
    "com_poisson": "Conway-Maxwell-Poisson",
}

Values = np.ndarray | float


def shape_of(log_dispersion: Values) -> np.ndarray:
    return np.asarray(0.01 + np.exp(log_dispersion)) ** -2.0


def natural_dispersion(family: str, log_dispersion: np.ndarray) -> dict[str, np.ndarray]:
    """The dispersion under the family's usual name."""
    if family == "negative_binomial":
        return {"shape": shape_of(log_dispersion)}
    if family == "poisson_lognormal":
        return {"rate_sd": np.exp(log_dispersion)}
    return {"nu": 1 + np.exp(log_dispersion)} if family == "com_poisson" else {}


def log_pmf(family: str, k: Values, log_mean: Values, log_dispersion: Values) -> np.ndarray:
    """Broadcasts its arguments, and is smooth in k between the whole numbers."""
    k, log_mean = np.asarray(k), np.asarray(log_mean)
    if family == "poisson":
        return k * log_mean - np.exp(log_mean) - gammaln(k + 1)
    if family == "negative_binomial":
        shape = shape_of(log_dispersion)
        ratio = np.log1p(np.exp(log_mean) / shape)
        ways = gammaln(k + shape) - gammaln(shape) - gammaln(k + 1) - k * np.log(shape)
        return ways + k * (log_mean - ratio) - shape * ratio
    if family == "poisson_lognormal":
        variance = np.exp(2 * np.asarray(log_dispersion))
        return log_normal_mixture(k, log_mean - variance / 2, variance) - gammaln(k + 1)
    nu = 1 + np.exp(log_dispersion)
    log_rate = _com_log_rate(log_mean, nu)
    _, terms, spacing = _com_terms(log_rate, nu)
    return k * log_rate - nu * gammaln(k + 1) - logsumexp(terms, axis=-1) - np.log(spacing)


def log_positive(family: str, log_mean: Values, log_dispersion: Values) -> np.ndarray:
    """The log probability of at least one event."""
    log_zero = np.minimum(log_pmf(family, 0.0, log_mean, log_dispersion), -1e-300)
    return np.log(-np.expm1(log_zero))


def _com_log_rate(log_mean: np.ndarray, nu: Values) -> np.ndarray:
    mean = np.exp(log_mean)
    return log_mean + (nu - 1) * np.log(mean + 0.5 + 0.5 * np.exp(-2 * mean))


def _com_terms(log_rate: np.ndarray, nu: Values) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The counts around the mode, the log terms of the normaliser there, and their spacing.

    A wide distribution is smooth enough to be summed at every so many counts.
    """
    mode = np.exp(log_rate / nu)
    reach = 7 * np.sqrt(mode / nu) + 4
    spacing = np.ceil(reach / 32)
    steps = np.arange(int(2 * np.max(reach / spacing, initial=1)) + 2)
    k = np.maximum(np.floor(mode - reach), 0)[..., None] + spacing[..., None] * steps
    return k, k * log_rate[..., None] - np.asarray(nu)[..., None] * gammaln(k + 1), spacing


def draw_counts(
    family: str, log_mean: np.ndarray, log_dispersion: float, rng: np.random.Generator
) -> np.ndarray:
    if family == "com_poisson":
        distinct, which = np.unique(log_mean, return_inverse=True)
        nu = 1 + np.exp(log_dispersion)
        k, terms, spacing = _com_terms(_com_log_rate(distinct, nu), nu)
        cdf = np.exp(terms - logsumexp(terms, axis=-1, keepdims=True)).cumsum(axis=-1)
        at = (cdf[which, :-1] < rng.random(len(which))[:, None]).sum(axis=-1)
        within = np.rint(spacing[which] * rng.uniform(-0.5, 0.5, len(which)))
        return np.maximum(k[which, at] + within, 0).astype(int)
    rate = np.exp(log_mean)
    if family == "negative_binomial":
        shape = shape_of(log_dispersion)
        rate = rate * rng.gamma(shape, 1 / shape, len(rate))
    elif family == "poisson_lognormal":
        sd = np.exp(log_dispersion)
        rate = rate * rng.lognormal(-(sd**2) / 2, sd, len(rate))
    return rng.poisson(rate)


def draw_positive_counts(
    family: str, log_mean: np.ndarray, log_dispersion: float, rng: np.random.Generator
) -> np.ndarray:
    """Zeros are drawn again. Where they keep coming, the count is found from its cdf."""
    n = np.zeros(len(log_mean), int)
    left = np.arange(len(n))
    for _ in range(6):
        n[left] = draw_counts(family, log_mean[left], log_dispersion, rng)
        if not len(left := left[n[left] == 0]):
            return n
    mass = rng.random(len(left)) * np.exp(log_positive(family, log_mean[left], log_dispersion))
    start = 1
    while len(left):
        k = np.arange(start, 2 * start + 2)
        cdf = np.exp(log_pmf(family, k, log_mean[left, None], log_dispersion)).cumsum(axis=-1)
        n[left] = start + (cdf < mass[:, None]).sum(axis=-1)
        # Rounding can leave a sliver of mass that the tail never covers.
        beyond = (cdf[:, -1] < mass) & (cdf[:, -1] > 1e-9 * mass)
        n[left[(cdf[:, -1] < mass) & ~beyond]] = start
        left, mass, start = left[beyond], (mass - cdf[:, -1])[beyond], start + len(k)
    return n
