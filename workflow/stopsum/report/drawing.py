"""What every figure shares: the style, and how it is saved."""

import textwrap
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator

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
        "svg.fonttype": "none",  # lighter, editable, and the browser supplies any script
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


def wrapped(label: str, width: int = 32) -> str:
    """So that a long name cannot squeeze the axes out of a figure."""
    return textwrap.fill(label, width, max_lines=2, placeholder="\N{HORIZONTAL ELLIPSIS}")


class _RoundValues(Locator):
    """A few round numbers on a logarithmic axis, however wide or narrow it is."""

    def __call__(self) -> list[float]:
        assert self.axis
        low, high = sorted(self.axis.get_view_interval())
        if high / low < 6:
            ticks = np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
        else:
            powers = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
            steps = [1, 2, 5] if high / low < 11 else [1, 3] if high / low < 100 else [1]
            ticks = np.outer(10 ** powers[powers % -(-len(powers) // 5) == 0], steps).ravel()
        return list(ticks[(ticks >= low) & (ticks <= high)])


def plain_ticks(axis: Axis) -> None:
    """Few ticks, with numbers written out. Call it once the axis has its scale."""
    axis.set_minor_locator(NullLocator())
    is_log = axis.get_scale() == "log"
    axis.set_major_locator(_RoundValues() if is_log else MaxNLocator(4, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 12):z,.7g}"))


def save_plots(folder: Path, plots: Iterable[Plot], simulated: bool = False) -> None:
    """Each as SVG and PDF."""
    listed = []
    for plot in plots:
        figure = plot.figure
        if simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", fontsize=8, color="#555555")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            if layout := figure.get_layout_engine():  # once, and not for each format
                layout.execute(figure)
                figure.set_layout_engine(None)
            for suffix, date in (("svg", "Date"), ("pdf", "CreationDate")):
                with atomic(folder / f"{plot.name}.{suffix}") as scratch:
                    figure.savefig(scratch, metadata={date: None})
        listed.append({"name": plot.name, "section": plot.section, "caption": plot.caption})
    write_json(folder / "figures.json", listed)
