"""Timing a command as a user would see it."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from stopsum.paths import ROOT


@dataclass(frozen=True)
class Outcome:
    seconds: float
    megabytes: float  # the peak of all its processes together, counting shared pages once
    lines: list[tuple[float, str]]  # what it printed, and when

    def first(self, text: str) -> float | None:
        return next((at for at, line in self.lines if text in line), None)


def watched(folder: Path, *command: object, env: dict[str, str] | None = None) -> Outcome:
    peak, ended = 0, threading.Event()

    def watch(process: psutil.Process) -> None:
        nonlocal peak
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))

    start = time.perf_counter()
    arguments = [str(Path(sys.executable).with_name(str(command[0]))), *map(str, command[1:])]
    with psutil.Popen(
        arguments, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        threading.Thread(target=watch, args=(process,), daemon=True).start()
        lines = [(time.perf_counter() - start, line) for line in process.stdout]
        code = process.wait()
    ended.set()
    if code:
        raise RuntimeError("".join(line for _, line in lines))
    return Outcome(time.perf_counter() - start, peak / 1e6, lines)


def by_stopsum(study: Path) -> Outcome:
    return watched(study.parent, "stopsum", "run", study.name, "--cores", 2)


def by_snakemake(study: Path) -> Outcome:
    options = ("--snakefile", ROOT / "Snakefile", "--config", f"studies=[{study.name}]")
    return watched(study.parent, "snakemake", "--cores", 2, *options)
