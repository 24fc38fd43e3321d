"""The particle step for every person and chain at once, and the proposal that it learns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stopsum.pmwg.group import Normal

# From people x particles x parameters to people x particles.
LogLikelihood = Callable[[np.ndarray], np.ndarray]

LOCAL_SHARE = {"before": 0.5, "after": 0.2}  # of the particles, before and after adaptation
GROUP_SHARE = 0.125  # of the rest after adaptation, which bounds the weights by the likelihood


@dataclass(frozen=True)
class People:
    """Arrays are people x chains, then parameters."""

    values: np.ndarray
    log_likelihood: np.ndarray


@dataclass(frozen=True)
class Conditional:
    """Each person's parameters given the group's, as a normal fitted to the adapt stage."""

    centre: np.ndarray  # of the features
    intercept: np.ndarray  # people x 1 x parameters
    slopes: np.ndarray  # people x features x parameters
    root: np.ndarray  # people x 1 x parameters x parameters
    whitener: np.ndarray

    def given(self, group: Normal) -> Normal:
        mean = self.intercept + (features(group) - self.centre) @ self.slopes
        normal = Normal(mean, self.root)
        vars(normal)["whitener"] = self.whitener  # the same at every iteration
        return normal


def features(group: Normal) -> np.ndarray:
    """The group's parameters on the real line: its mean and its log-Cholesky factor."""
    diagonal = np.diagonal(group.root, axis1=-2, axis2=-1)
    order = np.arange(diagonal.shape[-1])
    below = group.root[..., order[:, None] > order]
    return np.concatenate([group.mean, np.log(diagonal), below], axis=-1)


def fit_conditional(group: Normal, own: np.ndarray) -> Conditional:
    """From draws of the group, and people x draws x parameters."""
    predictors = features(group)
    centre, intercept = predictors.mean(axis=0), own.mean(axis=1, keepdims=True)
    slopes = np.linalg.pinv(predictors - centre) @ (own - intercept)
    residuals = own - intercept - (predictors - centre) @ slopes
    # Widened for the fit's own error, as a regression's prediction interval is.
    draws, size = predictors.shape
    covariance = residuals.mT @ residuals * (draws + size) / (draws * (draws - size - 1))
    root = np.linalg.cholesky(covariance)[:, None]
    return Conditional(centre, intercept, slopes, root, np.linalg.inv(root))


def evaluate(log_likelihood: LogLikelihood, particles: np.ndarray) -> np.ndarray:
    """Of people x chains x particles x parameters. The chains share one call."""
    people, _, _, size = particles.shape
    return log_likelihood(particles.reshape(people, -1, size)).reshape(particles.shape[:-1])


def choose(log_weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An index along the last axis, which is kept with length 1."""
    running = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True)).cumsum(axis=-1)
    level = rng.random((*running.shape[:-1], 1)) * running[..., -1:]
    return (running <= level).sum(axis=-1, keepdims=True)


def picked(particles: np.ndarray, log_likelihoods: np.ndarray, at: np.ndarray) -> People:
    index = (np.arange(len(particles))[:, None], np.arange(particles.shape[1]), at[..., 0])
    return People(particles[index], log_likelihoods[index])


def particle_step(
    log_likelihood: LogLikelihood,
    people: People,
    group: Normal,
    conditional: Conditional | None,
    count: int,
    epsilon: np.ndarray,
    rng: np.random.Generator,
) -> tuple[People, np.ndarray]:
    """Everyone's new parameters, and where a local particle was taken.

    The paper weighs all particles under one mixture that is centred on the current value, which
    is exact only for many particles. Here the local ones scatter about an auxiliary centre and
    are chosen among first, and the winner is retained among the others. Each choice is exact.
    """
    current = people.values[:, :, None]
    local = max(round(count * LOCAL_SHARE["after" if conditional else "before"]), 1)
    standard = rng.standard_normal((*current.shape[:2], count + 1, current.shape[-1]))
    spread = standard @ group.root.mT
    steps = spread[:, :, :1] + spread[:, :, 1 : local + 1]
    nearby = current + (epsilon * 0.5**0.5)[..., None, None] * steps
    fresh = group.mean[:, None] + spread[:, :, local + 1 :]
    if conditional:
        learnt = conditional.given(group)
        from_group = rng.random((*fresh.shape[:-1], 1)) < GROUP_SHARE
        fresh = np.where(from_group, fresh, learnt.place(standard[:, :, local + 1 :]))

    particles = np.concatenate([current, nearby, fresh], axis=2)
    log_likelihoods = np.concatenate(
        [people.log_likelihood[..., None], evaluate(log_likelihood, particles[:, :, 1:])], axis=2
    )
    log_group = group.log_density(particles)
    winner = choose((log_likelihoods + log_group)[..., : local + 1], rng)

    weights = log_likelihoods
    if conditional:
        log_ratio = learnt.log_density(particles) - log_group
        weights = weights - np.logaddexp(np.log(GROUP_SHARE), np.log1p(-GROUP_SHARE) + log_ratio)
    index = np.arange(count + 1)
    weights = np.where((index > local) | (index == winner), weights, -np.inf)
    return picked(particles, log_likelihoods, choose(weights, rng)), winner[..., 0] > 0
