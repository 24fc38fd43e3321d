"""What every figure shares: the style, and how it is saved."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from stopsum.core.files import atomic, write_json

# Okabe and Ito's palette, which readers with any colour vision can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
INK = "#222222"
WIDTH = 8.0  # inches

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": f"cycler(color={COLOURS})",
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "font.size": 9,
        "legend.frameon": False,
        "svg.hashsalt": "stopsum",
        "text.parse_math": False,  # a level named $x$ is text
    }
)


@dataclass(frozen=True)
class Plot:
    name: str
    section: str
    caption: str
    figure: Figure


def panels(count: int, columns: int, height: float) -> tuple[Figure, np.ndarray]:
    """A grid of `count` axes, each row `height` inches tall."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, rows * height), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def save_plots(folder: Path, plots: Iterable[Plot]) -> None:
    listed = []
    for plot in plots:
        with atomic(folder / f"{plot.name}.svg") as scratch:
            plot.figure.savefig(scratch, metadata={"Date": None})
        listed.append({"name": plot.name, "section": plot.section, "caption": plot.caption})
    write_json(folder / "figures.json", listed)
