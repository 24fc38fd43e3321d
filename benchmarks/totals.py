"""The distribution of a total, in distributions a CPU second"""

import json
from collections.abc import Iterator
from functools import partial

import numpy as np
from benchmarks.harness import Cells, Effort, race, timed
from benchmarks.installs import aggregate, rscript

from stopsum.classical.totals import Count, Magnitude, total_distribution

ACCURACY = 1e-3
PEERS = (
    ("actuar's recursion", 10, partial(rscript, "actuar_recursion.R")),
    ("aggregate's FFT", 2, aggregate),
)


def _solve(mean: float, method: str, **options: float) -> np.ndarray:
    total = total_distribution(Count.poisson(mean), Magnitude.gamma(2, 500), method, **options)
    return np.array([total.quantile(0.995), total.tail_mean(0.995)])


def _rate(mean: float, tolerance: float, times: int) -> float:
    return (
        times / timed(lambda: [_solve(mean, "fft", tolerance=tolerance) for _ in range(times)])[1]
    )


def run(effort: Effort) -> Iterator[Cells]:
    for mean in (0.05, 1000):
        exact = _solve(mean, "series")
        found = {loose: _solve(mean, "fft", tolerance=loose) for loose in (1e-2, 1e-3, 1e-4)}
        loosest = next(key for key in found if np.allclose(found[key], exact, rtol=ACCURACY))
        for peer, target, solve in PEERS:
            ours, theirs = [], []
            for _ in range(effort.repeats):
                ours.append(_rate(mean, loosest, effort.size(1000, 20)))
                theirs.append(json.loads(solve(mean, *exact, effort.size(1, 0.2))))
            errors = [np.abs(x / exact - 1).max() for x in (found[loosest], theirs[0]["found"])]
            yield race(
                f"Mean count {mean:,g}",
                peer,
                ours,
                [run["rate"] for run in theirs],
                target,
                "{:.3%} and {:.3%} from the exact series".format(*errors),
                max(errors) <= ACCURACY,
            )
