"""The 99.5% quantile and tail mean of a compound Poisson total, each to 0.1%.

Each peer is handed the coarsest grid that reaches that accuracy, and its search is not timed.
Ours is likewise handed the loosest tolerance that does, but still chooses and checks its grid.
"""

import json
import subprocess
import sys
from functools import partial

import numpy as np
from benchmarks.harness import PEERS, Row, rscript, timed

from stopsum.classical.totals import Count, Magnitude, total_distribution
from stopsum.paths import user_cache

AGGREGATE = "aggregate==2.1.0"


def _aggregate(*arguments: object) -> str:
    folder = user_cache() / AGGREGATE.replace("==", "-")
    python, ready = folder / "bin" / "python", folder / "installed"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "--no-compile", AGGREGATE], check=True
        )
        ready.touch()
    command = list(map(str, [python, "-I", PEERS / "aggregate_fft.py", *arguments]))
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout


def _solve(mean: float, method: str, **options: float) -> np.ndarray:
    total = total_distribution(Count.poisson(mean), Magnitude.gamma(2, 500), method, **options)
    return np.array([total.quantile(0.995), total.tail_mean(0.995)])


def _repeated(repeats: int, mean: float, tolerance: float) -> list[np.ndarray]:
    return [_solve(mean, "fft", tolerance=tolerance) for _ in range(repeats)]


def run(quick: bool = False) -> list[Row]:
    rows, repeats = [], 20 if quick else 1000
    for mean in (0.05, 1000):
        exact = _solve(mean, "series")
        loosest = next(
            tolerance
            for tolerance in (1e-2, 1e-3, 1e-4)
            if np.allclose(_solve(mean, "fft", tolerance=tolerance), exact, rtol=1e-3)
        )
        ours, seconds = timed(partial(_repeated, repeats, mean, loosest))
        arguments = mean, *exact, 0.2 if quick else 3
        for peer, target, printed in (
            ("actuar's recursion", 10, rscript("actuar_recursion.R", *arguments)),
            ("aggregate's FFT", 1, _aggregate(*arguments)),
        ):
            theirs = json.loads(printed)
            errors = [np.abs(found / exact - 1).max() for found in (ours[0], theirs["found"])]
            rows.append(
                Row(
                    f"distribution of a total, mean count {mean:g}",
                    peer,
                    "distributions a CPU second",
                    repeats / seconds,
                    theirs["rate"],
                    target,
                    "errors of {:.4%} and {:.4%} against the exact series".format(*errors),
                    max(errors) <= 1e-3,
                )
            )
    return rows
