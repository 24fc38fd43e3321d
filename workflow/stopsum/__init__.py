"""Checked Bayesian analyses of randomly stopped sums and signal detection."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import stopsum.results

__version__ = "0.1.0"
RESULTS_FORMAT = 1


def load_results(study: str | Path, directory: str | Path = ".") -> "stopsum.results.Results":
    """A finished study's tables and draws. `directory` is where it was run."""
    import stopsum.results  # late, or every step would import pandas

    return stopsum.results.load_results(study, directory)
