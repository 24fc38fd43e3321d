"""What the benchmarks share: the peers, the clock, and the measure of sampling speed."""

import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

from stopsum.core.diagnostics import mixing
from stopsum.core.programs import executable
from stopsum.paths import ROOT, user_cache

PEERS = Path(__file__).parent / "peers"
R_PACKAGES = ["r-actuar", "r-brms", "r-jsonlite", "r-lme4", "r-mass", "r-rjags"]


@dataclass(frozen=True)
class Row:
    """One comparison. `ours` and `theirs` are rates, so that higher is faster."""

    work: str
    peer: str
    unit: str
    ours: float
    theirs: float
    target: float  # the ratio to reach
    agreement: str  # how far the two answers are apart
    agrees: bool


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the CPU seconds of this process and its children."""

    def clock() -> float:
        whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        return sum(usage.ru_utime + usage.ru_stime for usage in map(resource.getrusage, whose))

    start = clock()
    result = work()
    return result, clock() - start


def smallest_ess(draws: np.ndarray) -> float:
    """Of chain x draw x population-level parameter."""
    return float(mixing(draws)["ess_bulk"].min())


def rscript(script: str, *arguments: object) -> str:
    """Runs a file of peers/ and returns what it printed. Installs R's side on first use."""
    prefix = user_cache() / "peers"
    micromamba = shutil.which("micromamba") or str(ROOT / ".env-tools/conda/bin/micromamba")
    if not (prefix / "bin" / "Rscript").exists():
        create = [micromamba, "create", "--yes", "--prefix", str(prefix), "-c", "conda-forge"]
        subprocess.run([*create, *R_PACKAGES], check=True)
    command = [micromamba, "run", "--prefix", str(prefix), "Rscript", str(PEERS / script)]
    done = subprocess.run([*command, *map(str, arguments)], stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


@dataclass(frozen=True)
class BrmsRun:
    draws: dict[str, np.ndarray]  # chain x draw x element
    seconds: float  # of CPU
    gradients: float  # warm-up's are counted under save_warmup

    @property
    def speed(self) -> float:
        return smallest_ess(np.concatenate(list(self.draws.values()), axis=-1)) / self.seconds


def run_brms(
    script: str,
    data_file: Path,
    variables: Sequence[str],
    chains: int = 2,
    iterations: int = 2000,
    **options: Any,
) -> BrmsRun:
    """Samples the program that brms writes, with our CmdStan and flags and brms's own settings.

    The script takes the data file and a folder, and ends by calling write_brms (see brms.R).
    """
    with tempfile.TemporaryDirectory() as folder:
        rscript(script, data_file, folder)
        program = executable(Path(script).stem, Path(folder, "model.stan").read_text())
        fit, seconds = timed(
            lambda: cmdstanpy.CmdStanModel(exe_file=program).sample(
                Path(folder, "data.json"),
                chains=chains,
                seed=1,
                iter_warmup=iterations // 2,
                iter_sampling=iterations // 2,
                output_dir=folder,
                show_progress=False,
                **options,
            )
        )
        shape = (chains, iterations // 2, -1)
        every = fit.draws(inc_warmup=bool(options.get("save_warmup")))
        return BrmsRun(
            {name: fit.stan_variable(name).reshape(shape) for name in variables},
            seconds,
            every[..., fit.column_names.index("n_leapfrog__")].sum(),
        )
