"""The group's mean and covariance: their prior, and the Gibbs step for all chains at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

NU = 2  # Huang and Wand's degrees of freedom, which make each correlation uniform
SD_SCALE = 1.0  # their A, the scale of each SD's half-t


@dataclass(frozen=True)
class Normal:
    """Multivariate normals, stacked over the leading axes."""

    mean: np.ndarray
    root: np.ndarray  # the covariance's Cholesky factor

    @cached_property
    def whitener(self) -> np.ndarray:
        return np.linalg.inv(self.root)

    @cached_property
    def precision(self) -> np.ndarray:
        return self.whitener.mT @ self.whitener

    @property
    def covariance(self) -> np.ndarray:
        return self.root @ self.root.mT

    @property
    def log_determinant(self) -> np.ndarray:
        """Of the root."""
        return np.log(np.diagonal(self.root, axis1=-2, axis2=-1)).sum(axis=-1)

    def place(self, standard: np.ndarray) -> np.ndarray:
        """Draws, from standard normals of shape ... x points x parameters."""
        return self.mean[..., None, :] + standard @ self.root.mT

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """Of ... x points x parameters, less the term in 2 pi."""
        standard = (points - self.mean[..., None, :]) @ self.whitener.mT
        squares = np.einsum("...k,...k->...", standard, standard)
        return -0.5 * squares - self.log_determinant[..., None]


def gibbs_step(group: Normal, own: np.ndarray, prior: Normal, rng: np.random.Generator) -> Normal:
    """New means and covariances, given people x chains x parameters."""
    people, chains, size = own.shape
    diagonal = np.arange(size)

    pull = group.precision @ own.sum(axis=0)[..., None] + (prior.precision @ prior.mean)[:, None]
    spread = np.linalg.inv(people * group.precision + prior.precision)
    mean = (spread @ pull + np.linalg.cholesky(spread) @ rng.standard_normal(pull.shape))[..., 0]

    rate = NU * group.precision[:, diagonal, diagonal] + SD_SCALE**-2
    inverse_auxiliary = rng.standard_gamma((NU + size) / 2, rate.shape) / rate

    deviations = (own - mean).swapaxes(0, 1)
    scatter = deviations.mT @ deviations
    scatter[:, diagonal, diagonal] += 2 * NU * inverse_auxiliary
    # Bartlett's factor, with rising degrees of freedom: bartlett.T @ bartlett is Wishart.
    freedom = NU + people + diagonal
    bartlett = np.tril(rng.standard_normal((chains, size, size)), -1)
    bartlett[:, diagonal, diagonal] = np.sqrt(rng.chisquare(freedom, (chains, size)))
    return Normal(mean, np.linalg.cholesky(scatter) @ np.linalg.inv(bartlett))


def covariance_log_prior(log_determinant: np.ndarray, precisions: np.ndarray) -> np.ndarray:
    """Huang and Wand's, with its auxiliary variables integrated out, up to a constant.

    It takes the log determinant of the covariance's root, and the diagonal of its inverse.
    """
    size = precisions.shape[-1]
    tails = np.log(NU * precisions + SD_SCALE**-2).sum(axis=-1)
    return -(NU + 2 * size) * log_determinant - (NU + size) / 2 * tails


def log_prior(group: Normal, prior: Normal) -> np.ndarray:
    """Of the means and covariances."""
    precisions = np.diagonal(group.precision, axis1=-2, axis2=-1)
    return prior.log_density(group.mean) + covariance_log_prior(group.log_determinant, precisions)
