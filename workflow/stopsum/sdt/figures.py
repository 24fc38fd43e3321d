"""The figures of a signal detection study."""

from collections.abc import Iterator
from typing import Any

from stopsum.report.drawing import COLOURS, INK, Plot, panels


def plots(summary: dict[str, Any]) -> Iterator[Plot]:
    for name, fit in summary["fits"].items():
        conditions, shares = fit["details"]["conditions"], fit["details"]["proportions"]
        figure, (ax,) = panels(1, 1, 0.8 + 0.25 * len(conditions))
        rows = range(len(conditions))
        ax.hlines(rows, shares["lower"], shares["upper"], color=COLOURS[0], lw=8, alpha=0.4)
        ax.plot(shares["observed"], rows, "o", color=INK, ms=4)
        ax.set(xlim=(0, 1), xlabel='share of "signal" responses', ylim=(len(rows) - 0.5, -0.5))
        ax.set_yticks(rows, conditions)
        caption = "Observed proportions (dots) against the central 95% of simulated ones (bars)."
        yield Plot(f"predictive_{name}", "fit", caption, figure)
