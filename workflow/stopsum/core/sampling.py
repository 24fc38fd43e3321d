"""Sampling a model with NUTS, starting around its mode."""

import sys
import tempfile
from dataclasses import replace

from stopsum.core.cmdstan import load_program, write_data
from stopsum.core.coordinates import Model
from stopsum.core.mode import Mode, find_mode, named_columns, whitened_data
from stopsum.core.posterior import Posterior
from stopsum.core.schema import Sampler

STATS = {
    "lp": "lp__",
    "acceptance_rate": "accept_stat__",
    "step_size": "stepsize__",
    "tree_depth": "treedepth__",
    "n_steps": "n_leapfrog__",
    "energy": "energy__",
    "log_prior": "log_prior",
}
ADAPTS_METRIC_FROM = 400  # warm-up iterations


def sample(
    mode: Mode, settings: Sampler, seed: int, cores: int = 1, progress: bool = False
) -> Posterior:
    """The coordinates make the posterior nearly standard, so a short warm-up tunes only the step.

    Chains start up to two posterior SDs from the mode in every direction.
    """
    if progress:
        print(f"Sampling {settings.chains} chains of {settings.draws} draws", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        fit = load_program(mode.space.model.program).sample(
            write_data(folder, whitened_data(mode)),
            chains=settings.chains,
            parallel_chains=cores,
            seed=seed,
            inits=2.0,
            iter_warmup=settings.warmup,
            iter_sampling=settings.draws,
            metric="diag_e" if settings.warmup >= ADAPTS_METRIC_FROM else "unit_e",
            adapt_delta=settings.adapt_delta,
            max_treedepth=settings.max_treedepth,
            output_dir=folder,
            show_progress=progress and sys.stderr.isatty(),  # bars would flood a log
        )
        values = named_columns(fit.column_names, fit.draws().swapaxes(0, 1))
    stats = {name: values[column][..., 0] for name, column in STATS.items()}
    stats["diverging"] = values["divergent__"][..., 0].astype(bool)
    record = {"sampler": settings.model_dump(), "seed": seed}
    return Posterior(*mode.space.natural(values["global"]), values["effects"], stats, record)


def fit_model(
    model: Model, settings: Sampler, seed: int, cores: int = 1, progress: bool = False
) -> Posterior:
    """Samples, and once more with more effort if that falls short. Chosen settings are kept."""
    from stopsum.core.diagnostics import convergence, shortfalls

    mode = find_mode(model)
    posterior = sample(mode, settings, seed, cores, progress)
    found = convergence(posterior)
    failed = shortfalls(found)
    effort = {"warmup": 600, "draws": 2000, "adapt_delta": 0.97 if found["divergences"] else 0.85}
    effort = {key: value for key, value in effort.items() if key not in settings.model_fields_set}
    if failed and effort:
        posterior = sample(mode, settings.model_copy(update=effort), seed, cores, progress)
        posterior.record["rerun_because"] = failed
        found = convergence(posterior)
    return replace(posterior, record=posterior.record | {"convergence": found})
