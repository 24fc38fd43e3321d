"""Fitting a signal detection model by PMwG, with the same outputs as Stan."""

from dataclasses import replace
from typing import Any

import numpy as np

from stopsum.core.diagnostics import convergence, shortfalls
from stopsum.core.posterior import Posterior
from stopsum.core.seeds import study_rng
from stopsum.pmwg.group import Normal, log_prior
from stopsum.pmwg.particles import LogLikelihood
from stopsum.pmwg.settings import Settings
from stopsum.pmwg.stages import Chains, Stage, scattered_means
from stopsum.sdt.model import SdtModel

MORE_DRAWS = 4  # times as many, if the first attempt falls short
TRACE_POINTS = 150  # of each stage
TRACED_PEOPLE = 60
BATCH = 2_000_000  # values of the likelihood at once, which bounds its memory


def by_person(model: SdtModel) -> LogLikelihood:
    """The likelihood of each person's own coefficients, on cells padded to one length."""
    hierarchy, (cell, answer) = model.hierarchy, np.nonzero(model.counts)
    (block,) = hierarchy.blocks
    person = block.level_of(model.cells)[cell]
    order = np.argsort(person, kind="stable")
    cell, answer, person = cell[order], answer[order], person[order]
    slot = np.arange(len(cell)) - np.searchsorted(person, person)

    def laid_out(values: np.ndarray) -> np.ndarray:
        table = np.zeros((len(block.levels), slot.max() + 1, *values.shape[1:]), values.dtype)
        table[person, slot] = values
        return table

    fixed = hierarchy.matrix[:, : hierarchy.n_coefficients]
    designs = {n: laid_out(fixed[rows[cell]].toarray()).mT.copy() for n, rows in model.rows.items()}
    answers, trials = laid_out(answer)[:, None], laid_out(model.counts[cell, answer] * 1.0)

    def of_batch(particles: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            values = {name: particles @ design for name, design in designs.items()}
            total = (model.log_probability(values, answers) @ trials[..., None])[..., 0]
        # A particle so far out that a gap or the SD ratio overflows is ruled out.
        return np.where(np.isnan(total), -np.inf, total)

    def log_likelihood(particles: np.ndarray) -> np.ndarray:
        size = max(BATCH // trials.size, 1)
        starts = range(0, particles.shape[1], size)
        return np.hstack([of_batch(particles[:, at : at + size]) for at in starts])

    return log_likelihood


def fit_pmwg(model: SdtModel, settings: Settings, seed: int, progress: bool = False) -> Posterior:
    """Samples, and once more for longer if that falls short. Chosen settings are kept."""
    to_raw, rng = np.linalg.inv(model.prior.combination), study_rng(seed, "pmwg")
    covariance = (to_raw * model.prior.scale**2) @ to_raw.T
    prior = Normal(to_raw @ model.prior.location, np.linalg.cholesky(covariance))
    start = Normal(scattered_means(prior, settings.chains, rng), np.diag(model.prior.sd_scale))
    people = model.hierarchy.blocks[0].level_names
    chains = Chains(by_person(model), people, prior, start, settings, rng, progress)
    stages = {"burn": chains.burn(), "adapt": chains.adapt()}

    stages["sample"] = chains.sample(settings.draws)
    posterior, record = _posterior(stages["sample"], prior), {}
    found = convergence(posterior)
    if (failed := shortfalls(found)) and "draws" not in settings.model_fields_set:
        settings = settings.model_copy(update={"draws": settings.draws * MORE_DRAWS})
        stages["sample"] = chains.sample(settings.draws)
        posterior, record = _posterior(stages["sample"], prior), {"rerun_because": failed}
        found = convergence(posterior)
    return replace(
        posterior,
        record={
            "engine": "particle Metropolis within Gibbs (Gunawan et al., 2020)",
            "advice": "Raise sampler.draws and sampler.sample_particles, or use sampler: stan.",
            "sampler": settings.model_dump(),
            "seed": seed,
            "convergence": found,
            "stages": {name: _history(stage) for name, stage in stages.items()},
        }
        | record,
    )


def _posterior(stage: Stage, prior: Normal) -> Posterior:
    group = stage.group
    sds = np.sqrt(np.diagonal(group.covariance, axis1=-2, axis2=-1))
    correlation = group.covariance / (sds[..., None] * sds[..., None, :])
    effects = (stage.own - group.mean[..., None, :]).mT.reshape(*sds.shape[:2], -1)
    of_people = (stage.log_likelihood + group.log_density(stage.own)).sum(axis=-1)
    stats = {
        "lp": of_people + log_prior(group, prior),
        "acceptance_rate": stage.accepted.mean(axis=-1),
    }
    below = (..., *np.tril_indices(sds.shape[-1], -1))
    return Posterior(group.mean, sds, correlation[below], effects, stats)


def _history(stage: Stage) -> dict[str, Any]:
    """The first chain's path, thinned for the report's figures."""
    at = np.arange(0, len(stage), -(-len(stage) // TRACE_POINTS))
    stride = -(-stage.own.shape[2] // TRACED_PEOPLE)
    rates = stage.accepted.mean(axis=(0, 1))
    return {
        "iterations": len(stage),
        "acceptance": float(rates.mean()),
        "lowest_acceptance": float(rates.min()),
        "at": at.tolist(),
        "group_means": stage.group.mean[0, at].round(3).tolist(),
        "log_likelihoods": stage.log_likelihood[0, at, ::stride].round(2).tolist(),
    }
