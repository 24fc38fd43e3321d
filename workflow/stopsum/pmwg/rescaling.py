"""A step that the paper lacks, which moves the group's spread and the people together.

Where the data say little about an SD, or a correlation nears 1, the Gibbs step and the particle
step hold each other in place. Rescaling with the people's standard scores fixed frees them
(interweaving: Yu & Meng, 2011).
"""

import numpy as np

from stopsum.pmwg.group import Normal, covariance_log_prior
from stopsum.pmwg.particles import LogLikelihood, People, choose, evaluate, picked

CANDIDATES = 4


def rescaling_step(
    log_likelihood: LogLikelihood,
    people: People,
    group: Normal,
    at: int,
    width: float,
    rng: np.random.Generator,
) -> tuple[People, Normal, np.ndarray]:
    """Stretches the part of one parameter that the others do not predict.

    Also returns whether each chain moved.
    """
    chains = len(group.mean)
    steps = width * rng.standard_normal((chains, CANDIDATES + 1))
    log_factor = steps - steps[:, :1]  # about a shared centre, and the first is the present state
    factor = np.exp(log_factor)

    row, own_precision = group.precision[:, at], group.precision[:, at, at, None]
    residual = ((people.values - group.mean) * row).sum(axis=-1, keepdims=True) / own_precision
    candidates = people.values[:, :, None].repeat(CANDIDATES + 1, axis=2)
    candidates[..., at] += residual * (factor - 1)
    log_likelihoods = np.concatenate(
        [people.log_likelihood[..., None], evaluate(log_likelihood, candidates[:, :, 1:])], axis=2
    )

    change = (factor**-2 - 1)[..., None] * (row**2 / own_precision)[:, None]
    precisions = np.diagonal(group.precision, axis1=1, axis2=2)[:, None] + change
    # The last term is the Jacobian from the residual's variance to its log.
    log_prior = covariance_log_prior(log_factor, precisions) + 2 * log_factor
    chosen = choose(log_likelihoods.sum(axis=0) + log_prior, rng)

    covariance = group.covariance
    covariance[:, at, at] += ((np.take_along_axis(factor, chosen, 1) ** 2 - 1) / own_precision)[
        :, 0
    ]
    moved = Normal(group.mean, np.linalg.cholesky(covariance))
    return picked(candidates, log_likelihoods, chosen[None]), moved, chosen[:, 0] > 0
