"""Running a compiled program."""

import logging
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

from stopsum.core.files import write_json
from stopsum.core.programs import executable

# Failures arrive as exceptions, and the fit's own diagnostics replace the warnings.
cmdstanpy.utils.get_logger().setLevel(logging.CRITICAL)


@cache
def load_program(name: str) -> cmdstanpy.CmdStanModel:
    return cmdstanpy.CmdStanModel(exe_file=executable(name))


def write_data(folder: str, data: dict[str, Any]) -> str:
    path = Path(folder, "data.json")
    write_json(path, data)
    return str(path)


def log_density(name: str, data: dict[str, Any], points: np.ndarray) -> np.ndarray:
    """For each row of unconstrained parameters, the log density and then its gradient.

    CmdStanPy's own log_prob takes one point a process.
    """
    with tempfile.TemporaryDirectory() as folder:
        at, out = Path(folder, "points.json"), Path(folder, "density.csv")
        write_json(at, {"params_r": points})
        command = [
            *(str(executable(name)), "log_prob", f"unconstrained_params={at}"),
            *("data", f"file={write_data(folder, data)}"),
            *("output", f"file={out}", "sig_figs=15"),
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.strip())
        return np.hstack(list(read_output(out).values()))


def read_output(path: str | Path, without: str = "") -> dict[str, np.ndarray]:
    """A CmdStan file's rows by variable, less the variables whose names start with `without`.

    CmdStanPy's own reader holds every column several times over.
    """
    with Path(path).open(encoding="utf-8", errors="replace") as file:
        lines = (line for line in file if not line.startswith("#"))
        names = [name.strip().partition(".")[0] for name in next(lines).split(",")]
        kept = [at for at, name in enumerate(names) if not (without and name.startswith(without))]
        table = np.loadtxt(lines, delimiter=",", usecols=kept, ndmin=2)
    sizes = Counter(names[at] for at in kept)
    columns = np.hsplit(table, np.cumsum(list(sizes.values()))[:-1])
    # A variable of size zero has no column.
    return {"effects": table[:, :0]} | dict(zip(sizes, columns, strict=True))
