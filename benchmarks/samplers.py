"""Timing samplers: the smallest bulk ESS among the population's parameters, per CPU second.

A repeat is a default fit of ours, or one chain of a peer's.
"""

import importlib
import json
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np
import pandas as pd
from benchmarks.harness import Cells, Effort, race, timed
from benchmarks.installs import rscript

from stopsum.core.cmdstan import read_output
from stopsum.core.coordinates import Model
from stopsum.core.diagnostics import mixing
from stopsum.core.files import write_json
from stopsum.core.posterior import Posterior
from stopsum.core.programs import executable
from stopsum.core.sampling import Nuts
from stopsum.core.schema import Sampler

CORES = 2
BRMS_POPULATION = re.compile(r"b(_.+)?|(sd|cor)_\d+|(shape|sigma)(_.+)?")
MEANS_APART, SDS_APART = 0.5, 0.3  # in posterior SDs, and as a share

Draws = dict[str, np.ndarray]  # by variable: draw x element


@dataclass(frozen=True)
class Runs:
    speeds: list[float]
    draws: Draws  # of all the repeats
    wall_seconds: float = 0.0


def _speed(draws: np.ndarray, seconds: float) -> float:
    return float(mixing(draws)["ess_bulk"].min()) / seconds


def run_ours(fit: Callable[[int], Posterior], effort: Effort) -> Runs:
    """`fit` takes a seed."""
    runs = [timed(partial(fit, seed + 1)) for seed in range(effort.repeats)]
    return Runs(
        [_speed(posterior.population, seconds) for posterior, seconds in runs],
        {"coefficients": np.vstack([posterior.pooled_coefficients for posterior, _ in runs])},
    )


def run_nuts(model: Model, effort: Effort) -> Runs:
    """The search for the mode is timed too. As for the peers, diagnostics are not."""
    executable(model.program)
    return run_ours(lambda seed: Nuts(model).sample(Sampler(), seed, CORES), effort)


def _run_chains(chain: Callable[[int], tuple[Draws, float]], effort: Effort) -> Runs:
    start = time.perf_counter()
    # CmdStanPy has started threads here, on whose locks a fork would wait for ever.
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
        runs = list(pool.map(chain, range(1, effort.repeats + 1)))
    return Runs(
        [_speed(np.hstack(list(draws.values()))[None], seconds) for draws, seconds in runs],
        {name: np.vstack([draws[name] for draws, _ in runs]) for name in runs[0][0]},
        time.perf_counter() - start,
    )


def _brms_chain(program: Path, folder: str, options: dict, seed: int) -> tuple[Draws, float]:
    importlib.import_module("polars")  # which CmdStanPy would import on the clock
    model = cmdstanpy.CmdStanModel(exe_file=program)
    options = options | {"chains": 1, "seed": seed, "output_dir": Path(folder, str(seed))}
    data = Path(folder, "data.json")
    fit, seconds = timed(lambda: model.sample(data, show_progress=False, **options))
    draws = read_output(fit.csv_files[0], without="z_")
    return {name: draws[name] for name in draws if BRMS_POPULATION.fullmatch(name)}, seconds


def write_brms(script: str, data: pd.DataFrame, folder: str, *arguments: object) -> str:
    """Has the script write brms's data.json there, and returns brms's Stan program."""
    data.to_csv(file := Path(folder, "data.csv"), index=False)
    rscript(script, file, folder, *arguments)
    return Path(folder, "model.stan").read_text()


def run_brms(
    script: str,
    data: pd.DataFrame,
    effort: Effort,
    *arguments: object,
    iterations: int = 1000,
    **options: Any,
) -> Runs:
    """Samples the program that brms writes, with our CmdStan and flags and brms's own settings."""
    options |= dict.fromkeys(("iter_warmup", "iter_sampling"), effort.size(iterations, 300) // 2)
    with tempfile.TemporaryDirectory() as folder:
        program = executable("brms", write_brms(script, data, folder, *arguments))
        return _run_chains(partial(_brms_chain, program, folder, options), effort)


def _jags_chain(file: Path, seed: int) -> tuple[Draws, float]:
    found = json.loads(rscript("jags.R", file, seed))
    return {name: np.array(draws) for name, draws in found["draws"].items()}, found["seconds"]


def run_jags(effort: Effort, iterations: int, **job: Any) -> Runs:
    """The job is a `model`, its `data` and `inits`, and the population's parameters, `monitored`.

    A fifth of the iterations are warm-up.
    """
    job["iterations"] = effort.size(iterations, 1000)
    with tempfile.TemporaryDirectory() as folder:
        write_json(file := Path(folder, "job.json"), job)
        return _run_chains(partial(_jags_chain, file), effort)


def sampling_race(
    work: str,
    peer: str,
    ours: Runs,
    theirs: Runs,
    target: float,
    compared: tuple[Sequence[int] | np.ndarray, np.ndarray],
) -> Cells:
    """`compared` gives the places of some of our coefficients, and the peer's draws of them."""
    own, other = ours.draws["coefficients"][:, compared[0]], compared[1]
    means = np.max(np.abs(own.mean(axis=0) - other.mean(axis=0)) / own.std(axis=0))
    sds = np.max(np.abs(other.std(axis=0) / own.std(axis=0) - 1))
    agreement = f"means within {means:.2f} SDs, and SDs within {sds:.0%}"
    agrees = means < MEANS_APART and sds < SDS_APART
    return race(work, peer, ours.speeds, theirs.speeds, target, agreement, agrees)
