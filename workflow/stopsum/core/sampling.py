"""Sampling a model with NUTS, starting around its mode."""

import sys
import tempfile
from dataclasses import replace
from typing import Any

import numpy as np

from stopsum.core.cmdstan import load_program, read_output, write_data
from stopsum.core.coordinates import Model, Point
from stopsum.core.diagnostics import convergence, shortfalls
from stopsum.core.mode import find_mode
from stopsum.core.posterior import Posterior
from stopsum.core.schema import Sampler
from stopsum.core.whitening import whiten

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
MOST_DRIFT = 4.0  # SDs
PILOT = Sampler(chains=1, warmup=60, draws=40, max_treedepth=6)


class Nuts:
    """A model in coordinates that make its posterior nearly standard normal."""

    def __init__(self, model: Model) -> None:
        mode = find_mode(model)
        self.space, whitened = mode.space, whiten(mode.space, mode.point)
        if whitened.drift > MOST_DRIFT:
            # The mode is untypical, as when many items' effects fit one person's answers exactly.
            whitened = min(whitened, whiten(mode.space, mode.rough), key=lambda one: one.drift)
        self.data: dict[str, Any] = whitened.data
        if whitened.drift > MOST_DRIFT:
            pilot = self._chains(PILOT, seed=1)
            centre = (pilot[name].mean(axis=(0, 1), dtype=float) for name in ("global", "effects"))
            self.data = whiten(self.space, Point(*centre)).data

    def sample(
        self, settings: Sampler, seed: int, cores: int = 1, progress: bool = False
    ) -> Posterior:
        if progress:
            print(f"Sampling {settings.chains} chains of {settings.draws} draws", file=sys.stderr)
        values = self._chains(settings, seed, cores, progress)
        stats = {name: values[column][..., 0] for name, column in STATS.items()}
        stats["diverging"] = values["divergent__"][..., 0].astype(bool)
        record = {"sampler": settings.model_dump(), "seed": seed}
        return Posterior(*self.space.natural(values["global"]), values["effects"], stats, record)

    def _chains(
        self, settings: Sampler, seed: int, cores: int = 1, progress: bool = False
    ) -> dict[str, np.ndarray]:
        """Each starts up to two SDs out in every direction. A short warm-up tunes only the step."""
        with tempfile.TemporaryDirectory() as folder:
            fit = load_program(self.space.model.program).sample(
                write_data(folder, self.data),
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
            return _read_chains(fit.csv_files)


def _read_chains(files: list[str]) -> dict[str, np.ndarray]:
    """Chain x draw x element. Group effects can be many, and need no more than single precision."""
    values: dict[str, np.ndarray] = {}
    for chain, file in enumerate(files):
        for name, draws in read_output(file, without="standard_").items():
            if name not in values:
                kind = np.float32 if name == "effects" else float
                values[name] = np.empty((len(files), *draws.shape), kind)
            values[name][chain] = draws
    return values


def fit_model(
    model: Model, settings: Sampler, seed: int, cores: int = 1, progress: bool = False
) -> Posterior:
    """Samples, and once more with more effort if that falls short. Chosen settings are kept."""
    nuts = Nuts(model)
    posterior = nuts.sample(settings, seed, cores, progress)
    found = convergence(posterior)
    failed = shortfalls(found)
    effort = {"warmup": 600, "draws": 2000, "adapt_delta": 0.97 if found["divergences"] else 0.85}
    effort = {key: value for key, value in effort.items() if key not in settings.model_fields_set}
    if failed and effort:
        posterior = nuts.sample(settings.model_copy(update=effort), seed, cores, progress)
        posterior.record["rerun_because"] = failed
        found = convergence(posterior)
    return replace(posterior, record=posterior.record | {"convergence": found})
