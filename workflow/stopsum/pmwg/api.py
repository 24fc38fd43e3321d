"""The sampler as a function of a user's own log-likelihood."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from stopsum.errors import StopsumError, did_you_mean
from stopsum.pmwg.group import Normal, log_prior
from stopsum.pmwg.particles import LogLikelihood
from stopsum.pmwg.settings import Settings
from stopsum.pmwg.stages import Chains, Stage, scattered_means

if TYPE_CHECKING:
    from xarray import DataTree


def sample(
    log_likelihood: Callable[[np.ndarray, Any], ArrayLike],
    data: Mapping[Any, Any],
    parameters: Sequence[str],
    *,
    prior_mean: ArrayLike = 0.0,
    prior_covariance: ArrayLike = 1.0,
    start_mean: ArrayLike | None = None,
    start_covariance: ArrayLike = 1.0,
    vectorised: bool = False,
    seed: int = 1,
    progress: bool = True,
    **settings: float,
) -> "DataTree":
    """Fits a model in which each person's parameters are multivariate normal.

    Args:
        log_likelihood: Takes particles x parameters and one person's data, and returns that
            person's log-likelihood for each particle. Minus infinity rules a particle out.
        data: Each person's data, by the person's name.
        parameters: Their names. Each ranges over the real line.
        prior_mean: Of the group mean: a number, or one for each parameter.
        prior_covariance: Of the group mean: a variance, one for each parameter, or a matrix.
            The group covariance has Huang and Wand's prior, with nu = 2 and A = 1.
        start_mean: The group mean to start from. By default each chain draws its own.
        start_covariance: The group covariance to start from.
        vectorised: Call `log_likelihood` once for everyone, with people x particles x parameters
            and the whole of `data`. It then returns people x particles.
        seed: The same seed gives the same draws.
        progress: Print each stage's iterations and acceptance.
        **settings: chains, draws, burn, adapt, unique, particles, sample_particles and epsilon.

    Returns:
        An ArviZ tree. `posterior` has group_mean, group_sd, group_covariance and person_value,
        and `warmup_posterior` has the same for the burn and adapt stages.
    """
    chosen, size = _settings(settings), len(parameters)
    if not isinstance(data, Mapping) or len(data) < 2:
        raise StopsumError(
            "data must map two or more people to their data, as "
            "dict(list(frame.groupby('subject'))) does."
        )
    if isinstance(parameters, str) or not size or len(set(parameters)) < size:
        raise StopsumError("parameters must be a list of distinct names.")
    people, rng = [str(name) for name in data], np.random.default_rng(seed)
    prior = _normal("prior", prior_mean, prior_covariance, size)
    start = _normal("start", 0.0 if start_mean is None else start_mean, start_covariance, size)
    means = np.tile(start.mean, (chosen.chains, 1))
    if start_mean is None:
        means = scattered_means(prior, chosen.chains, rng)
    checked = _checked(log_likelihood, data, parameters, vectorised)
    chains = Chains(checked, people, prior, Normal(means, start.root), chosen, rng, progress)
    stages = chains.burn(), chains.adapt(), chains.sample(chosen.draws)
    return _tree(*stages, prior, people, list(parameters))


def _settings(given: dict[str, float]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        problems = []
        for found in error.errors():
            key = str(found["loc"][0])
            unknown = f"there is no such setting.{did_you_mean(key, Settings.model_fields)}"
            problems.append(f"{key}: {found['msg'] if key in Settings.model_fields else unknown}")
        raise StopsumError(*problems) from None


def _normal(what: str, mean: ArrayLike, covariance: ArrayLike, size: int) -> Normal:
    try:
        centre = np.broadcast_to(np.asarray_chkfinite(mean, float), size)
        matrix = np.asarray_chkfinite(covariance, float)
        if matrix.ndim < 2:
            matrix = np.diag(np.broadcast_to(matrix, size))
        if matrix.shape == (size, size) and np.allclose(matrix, matrix.T):
            return Normal(centre, np.linalg.cholesky(matrix))
    except ValueError:  # which LinAlgError is too
        pass
    raise StopsumError(
        f"{what}_mean takes 1 or {size} numbers, and {what}_covariance takes 1 or {size} variances "
        f"above 0, or a symmetric positive definite {size} x {size} matrix."
    )


def _checked(
    function: Callable[[np.ndarray, Any], ArrayLike],
    data: Mapping[Any, Any],
    parameters: Sequence[str],
    vectorised: bool,
) -> LogLikelihood:
    def shaped(particles: np.ndarray, own: Any, whose: str) -> np.ndarray:
        # A copy, since a function that transforms its argument in place would move the chain.
        values = np.asarray(function(particles.copy(), own))
        if values.shape != particles.shape[:-1] or values.dtype.kind not in "fiu":
            raise StopsumError(
                f"The log-likelihood returned shape {values.shape} ({values.dtype}) for {whose}. "
                f"Given particles of shape {particles.shape}, it must return numbers of shape "
                f"{particles.shape[:-1]}: one for each particle, summed over the trials."
            )
        return values.astype(float)

    def log_likelihood(particles: np.ndarray) -> np.ndarray:
        if vectorised:
            values = shaped(particles, data, "all people")
        else:
            pairs = zip(particles, data.items(), strict=True)
            values = np.stack([shaped(x, own, f"person '{name}'") for x, (name, own) in pairs])
        if (bad := ~(values < np.inf)).any():
            person, particle = np.argwhere(bad)[0]
            point = zip(parameters, particles[person, particle], strict=True)
            raise StopsumError(
                f"The log-likelihood is {values[person, particle]} for person "
                f"'{list(data)[person]}' at {', '.join(f'{k} = {v:.4g}' for k, v in point)}. "
                "Parameters range over the real line: transform a bounded one (exp for a scale), "
                "and return -np.inf where the data are impossible."
            )
        return values

    return log_likelihood


def _tree(
    burn: Stage, adapt: Stage, kept: Stage, prior: Normal, people: list[str], parameters: list[str]
) -> "DataTree":
    from arviz_base import from_dict

    def groups(stage: Stage) -> dict[str, dict[str, np.ndarray]]:
        covariance = stage.group.covariance
        density = stage.log_likelihood + stage.group.log_density(stage.own)
        return {
            "posterior": {
                "group_mean": stage.group.mean,
                "group_sd": np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1)),
                "group_covariance": covariance,
                "person_value": stage.own,
            },
            "sample_stats": {
                "lp": density.sum(axis=-1) + log_prior(stage.group, prior),
                "acceptance_rate": stage.accepted.mean(axis=-1),
                "person_log_likelihood": stage.log_likelihood,
                "person_accepted": stage.accepted,
            },
        }

    first, second = groups(burn), groups(adapt)
    warmup = {
        f"warmup_{group}": {k: np.concatenate([v, second[group][k]], 1) for k, v in arrays.items()}
        for group, arrays in first.items()
    }
    tree = from_dict(
        groups(kept) | warmup,
        save_warmup=True,
        coords={"person": people, "parameter": parameters, "other_parameter": parameters},
        dims={
            "group_mean": ["parameter"],
            "group_sd": ["parameter"],
            "group_covariance": ["parameter", "other_parameter"],
            "person_value": ["person", "parameter"],
            "person_log_likelihood": ["person"],
            "person_accepted": ["person"],
        },
        check_conventions=False,
    )
    tree.attrs = {"burn": len(burn), "adapt": len(adapt)}
    return tree
