"""The peers, installed into the cache on first use."""

import shutil
import subprocess
import sys
from pathlib import Path

from stopsum.paths import ROOT, user_cache

PEERS = Path(__file__).parent / "peers"
R_PACKAGES = ["r-actuar", "r-brms", "r-jsonlite", "r-lme4", "r-mass", "r-rjags"]
AGGREGATE = "aggregate==2.1.0"


def _printed(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def rscript(script: str, *arguments: object) -> str:
    """Runs a file of peers/, and returns what it printed."""
    prefix = user_cache() / "peers"
    micromamba = shutil.which("micromamba") or ROOT / ".env-tools/conda/bin/micromamba"
    if not (prefix / "bin" / "Rscript").exists():
        _printed(
            micromamba, "create", "--yes", "--prefix", prefix, "-c", "conda-forge", *R_PACKAGES
        )
    return _printed(micromamba, "run", "--prefix", prefix, "Rscript", PEERS / script, *arguments)


def aggregate(*arguments: object) -> str:
    folder = user_cache() / AGGREGATE.replace("==", "-")
    python, ready = folder / "bin" / "python", folder / "installed"
    if not ready.exists():
        _printed(sys.executable, "-m", "venv", folder)
        _printed(python, "-m", "pip", "install", "-q", "--no-compile", AGGREGATE)
        ready.touch()
    return _printed(python, "-I", PEERS / "aggregate_fft.py", *arguments)


def versions() -> str:
    return f"{rscript('versions.R').strip()}, {AGGREGATE.replace('==', ' ')}"
