"""From command to report, on two cores"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from benchmarks.harness import Cells, Effort, spread, verdict
from benchmarks.processes import Outcome, by_snakemake, by_stopsum, watched
from benchmarks.samplers import write_brms
from benchmarks.simulated import three_level
from benchmarks.sums import brms_runs, three_level_model
from benchmarks.sums_peers import for_brms

from stopsum.core.programs import executable
from stopsum.paths import ROOT

MOST_MEGABYTES = 2000
# How many times the usual people, and the usual events a unit.
LARGER = {
    "Ten times the events": (1, 10),
    "Ten times the people": (10, 1),
    "Ten times the people, with seven times the events each": (10, 7),
}


def _row(work: str, runs: list[Outcome], target: str, is_met: bool | np.bool_) -> Cells:
    return {
        "Work": work,
        "Seconds": spread([run.seconds for run in runs]),
        "Peak MB": f"{max(run.megabytes for run in runs):,.0f}",
        "Target": verdict(target, is_met),
    }


def _median(runs: list[Outcome]) -> float:
    return float(np.median([run.seconds for run in runs]))


def _events(study: Path) -> str:
    return f"{study.with_name('events.csv').read_bytes().count(b'\n') - 1:,} events"


def _brms_seconds(effort: Effort) -> float:
    """To write and compile its program for that study, and to sample a chain a repeat."""
    model = three_level_model("gamma", effort)
    (data, code), start = for_brms(model), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        source = write_brms("brms_sums.R", data, folder, code)
        with mock.patch.dict(os.environ, STOPSUM_CACHE=folder):
            executable("brms", source)
    return time.perf_counter() - start + brms_runs(model, effort).wall_seconds


def _fresh_clone(folder: Path) -> tuple[Outcome, Outcome]:
    """The default run with nothing compiled, in this environment; and the same command again."""
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    env = os.environ | {"PYTHONPATH": f"{folder}/workflow", "STOPSUM_CACHE": f"{folder}/cache"}
    first, second = (watched(folder, "snakemake", "--cores", 2, env=env) for _ in range(2))
    return first, second


def run(effort: Effort) -> Iterator[Cells]:
    people, repeats = effort.size(134, 12), range(effort.repeats)
    executable("sums")
    with tempfile.TemporaryDirectory() as scratch:
        for name, command in (("snakemake", by_snakemake), ("stopsum run", by_stopsum)):
            studies = [three_level(Path(scratch, f"{name[:2]}{at}"), people) for at in repeats]
            usual = list(map(command, studies))
            work = f"A new study of {_events(studies[0])}, by `{name}`"
            yield _row(work, usual, "20 s", _median(usual) <= 20)
            idle = list(map(command, studies))
            yield _row("The same again, with nothing to do", idle, "2 s", _median(idle) <= 2)
        theirs = _brms_seconds(effort)
        yield {
            "Work": f"brms on it: compiling, and {effort.repeats} chains of 1,000 iterations",
            "Seconds": spread([theirs]),
            "Peak MB": "",
            "Target": verdict("10 times ours", theirs >= 10 * _median(usual)),
        }
        for work, (of_people, of_events) in LARGER.items():
            study = three_level(Path(scratch, work), people * of_people, of_events)
            larger, growth = by_stopsum(study), of_people * of_events
            is_met = larger.seconds <= growth * _median(usual)
            is_met &= larger.megabytes <= min(growth * usual[0].megabytes, MOST_MEGABYTES)
            yield _row(f"{work} ({_events(study)})", [larger], "linear, and under 2 GB", is_met)
        if not effort.quick:
            first, second = _fresh_clone(Path(scratch, "clone"))
            work = "The default run in a fresh clone, compiling included"
            yield _row(work, [first], "300 s", first.seconds <= 300)
            yield _row("The same again, with nothing to do", [second], "2 s", second.seconds <= 2)
