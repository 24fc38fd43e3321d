"""The figures that every model has."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from stopsum.report.drawing import COLOURS, INK, Plot, panels


def shared_plots(summary: dict[str, Any]) -> Iterator[Plot]:
    yield _forest(summary, pd.DataFrame(summary["effects"]))
    for name, fit in summary["fits"].items():
        yield _traces(name, fit)


def _forest(summary: dict[str, Any], effects: pd.DataFrame) -> Plot:
    compared = effects[effects["term"] != "Intercept"]
    shown = compared if len(compared) else effects
    parts, terms = (list(shown[column].unique()) for column in ("part", "term"))
    fits = list(summary["fits"])
    figure, axes = panels(len(parts), 3, 1.3 + len(terms) * (0.2 + 0.1 * len(fits)))
    scale = np.exp if summary["log_scale"] else np.asarray
    handles = {}
    for at, (ax, part) in enumerate(zip(axes, parts, strict=True)):
        for rank, fit in enumerate(fits):
            rows = shown[(shown["part"] == part) & (shown["fit"] == fit)]
            y = [terms.index(term) + 0.2 * (rank - (len(fits) - 1) / 2) for term in rows["term"]]
            colour = COLOURS[rank % len(COLOURS)]
            ax.hlines(y, scale(rows["lower"]), scale(rows["upper"]), color=colour)
            (handles[fit],) = ax.plot(scale(rows["mean"]), y, "osD^v"[rank % 5], color=colour, ms=4)
        if len(compared):
            ax.axvline(float(scale(0)), color=INK, lw=0.6, ls=":")
        ax.set(title=part.replace("_", ", "), ylim=(len(terms) - 0.5, -0.5))
        ax.set_yticks(range(len(terms)), terms if at % 3 == 0 else [""] * len(terms))
        if summary["log_scale"]:
            low, high = ax.get_xlim()
            ax.set(xscale="log", xlabel="ratio" if len(compared) else "expected value")
            ax.xaxis.set_minor_locator(NullLocator())
            ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            if low > 0 and high / low < 20:
                ax.xaxis.set_major_locator(MaxNLocator(4))
    if len(fits) > 1:
        titles = [summary["fits"][fit]["title"] for fit in handles]
        figure.legend(list(handles.values()), titles, loc="outside lower center", ncols=2)
    caption = f"Posterior means of the effects, with {summary['interval']:.0%} intervals."
    return Plot("effects", "effects", caption, figure)


def _traces(name: str, fit: dict[str, Any]) -> Plot:
    figure, axes = panels(len(fit["traces"]), 2, 1.2)
    for ax, (parameter, chains) in zip(axes, fit["traces"].items(), strict=True):
        draws = np.array(chains).T
        ax.plot(np.arange(len(draws)) * fit["trace_stride"], draws, lw=0.5, alpha=0.8)
        ax.set_title(parameter, fontsize=8)
    caption = f"{fit['title']}: the chains of the parameters that mixed most slowly."
    return Plot(f"traces_{name}", "convergence", caption, figure)
