"""Run in an environment of its own, with the arguments and the output of actuar_recursion.R."""

import json
import sys
import time

from aggregate import Aggregate

rate, quantile, tail_mean, seconds = map(float, sys.argv[1:])


def solve_at(log2: int, step: float) -> list[float]:
    total = Aggregate(
        "total", exp_en=rate, sev_name="gamma", sev_a=2, sev_scale=500, freq_name="poisson"
    )
    total.update(log2=log2, bs=step)
    return [float(total.q(0.995)), float(total.tvar(0.995))]


# The shortest grid that holds the total, and on it the fewest points that are accurate.
span = max(1.2 * quantile, 14_000)
log2 = 8
while span / 2**log2 > 2e-3 * quantile or any(
    abs(found / exact - 1) > 1e-3
    for found, exact in zip(solve_at(log2, span / 2**log2), (quantile, tail_mean), strict=True)
):
    log2 += 1
repeats, start = 0, time.process_time()
while (spent := time.process_time() - start) < seconds:
    found, repeats = solve_at(log2, span / 2**log2), repeats + 1
print(json.dumps({"rate": repeats / spent, "step": span / 2**log2, "found": found}))
