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
CHARACTER = 0.075  # inches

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


def wrapped(label: str, width: int = 32, lines: int = 2) -> str:
    """So that a long name cannot squeeze the axes out of a figure."""
    return textwrap.fill(label, width, max_lines=lines, placeholder="\N{HORIZONTAL ELLIPSIS}")


def _label(value: float, _: int | None = None) -> str:
    return f"{round(value, 12):z,.7g}"


class _RoundValues(Locator):
    """A few round numbers whose labels fit, on a linear axis or on any logarithmic one."""

    def __init__(self, axis: Axis) -> None:
        self.own = axis

    def __call__(self) -> list[float]:
        axis = self.own
        low, high = sorted(axis.get_view_interval())
        if axis.get_scale() != "log" or high / low < 6:
            ticks = np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high))
        else:
            powers = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
            steps = [1, 2, 5] if high / low < 11 else [1, 3] if high / low < 100 else [1]
            ticks = np.outer(10 ** powers[powers % -(-len(powers) // 5) == 0], steps).ravel()
        ticks = ticks[(ticks >= low) & (ticks <= high)]
        if len(ticks) > 2 and axis is axis.axes.xaxis:
            *places, start, end = axis.get_transform().transform(np.r_[ticks, low, high])
            inches = axis.axes.get_position().width * WIDTH * np.diff(places).min() / (end - start)
            if inches < CHARACTER * (1 + max(len(_label(tick)) for tick in ticks)):
                ticks = ticks[::2]
        return list(ticks)


def plain_ticks(axis: Axis) -> None:
    """Few ticks, with numbers written out. Call it once the axis has its scale."""
    axis.set_minor_locator(NullLocator())
    axis.set_major_locator(_RoundValues(axis))
    axis.set_major_formatter(FuncFormatter(_label))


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
