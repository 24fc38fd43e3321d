"""The figures of a sums study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from stopsum.report.drawing import COLOURS, INK, Plot, panels


def plots(summary: dict[str, Any]) -> Iterator[Plot]:
    for name, fit in summary["fits"].items():
        details = fit["details"]
        shown = ["totals"] if name == "direct" else ["counts", "magnitudes", "totals"]
        shown = [statistic for statistic in shown if statistic in details]
        figure, axes = panels(len(shown), 3, 2.6)
        for ax, statistic in zip(axes, shown, strict=True):
            if statistic == "counts":
                _band(ax, np.array(details["count_edges"]), details["counts"])
                ax.set(title="Counts", xlabel="events (start of bin)", ylabel="share of units")
            else:
                _band(ax, 100 * np.array(details["probabilities"]), details[statistic])
                title = "Magnitudes" if statistic == "magnitudes" else "Totals above zero"
                ax.set(title=title, xlabel="percentile", ylabel=summary["measure"], yscale="log")
                ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
                ax.yaxis.set_minor_formatter(NullFormatter())
        caption = (
            f"{fit['title']}: the data (dots) against the median and central 95% of data sets "
            "simulated from the fit (line and band)."
        )
        yield Plot(f"predictive_{name}", "fit", caption, figure)


def _band(ax: Axes, x: np.ndarray, values: dict[str, list[float]]) -> None:
    ax.fill_between(x, values["lower"], values["upper"], color=COLOURS[0], alpha=0.25, lw=0)
    ax.plot(x, values["median"], color=COLOURS[0], lw=1)
    ax.plot(x, values["observed"], "o", color=INK, ms=3)
