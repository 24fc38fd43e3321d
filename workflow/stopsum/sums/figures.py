"""The figures of a sums study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from stopsum.report.drawing import COLOURS, INK, Plot, panels, plain_ticks, wrapped

DASHES = ["-", "--", "-.", ":"]


def plots(summary: dict[str, Any]) -> Iterator[Plot]:
    primary, measure = next(iter(summary["fits"].values())), summary["measure"]
    yield _boxes(primary["details"]["boxes"], measure)
    yield _predictive(summary["fits"], measure)
    yield _residuals(primary["title"], primary["details"]["residuals"])


def _boxes(boxes: dict[str, list], measure: str) -> Plot:
    figure, axes = panels(3, 3, 1.0 + 0.26 * len(boxes))
    rows = range(len(boxes))
    titles = ["Count", "Mean magnitude", "Total above 0"]
    for at, (ax, title) in enumerate(zip(axes, titles, strict=True)):
        low, lower, median, upper, high = np.array([box[at] for box in boxes.values()]).T
        ax.hlines(rows, low, high, color=COLOURS[0], lw=1)
        ax.hlines(rows, lower, upper, color=COLOURS[0], lw=7, alpha=0.5)
        ax.plot(median, rows, "o", color=INK, ms=3.5)
        ax.set(
            title=title, xlabel=wrapped(measure) if at else "events", ylim=(len(rows) - 0.5, -0.5)
        )
        ax.set_yticks(rows, [wrapped(label) * (not at) for label in boxes])
        if at and np.nanmax(high) > 20 * np.nanmin(low):
            ax.set_xscale("log")
        plain_ticks(ax.xaxis)
    caption = "The units by condition: median (dot), middle half (bar) and middle 90% (line)."
    return Plot("data", "data", caption, figure)


def _predictive(fits: dict[str, Any], measure: str) -> Plot:
    first = next(iter(fits.values()))["details"]
    percentiles, measure = 100 * np.array(first["probabilities"]), wrapped(measure, 24)
    shown = {
        "counts": ("Counts", first["count_edges"], "events (start of bin)", "share of units"),
        "magnitudes": ("Magnitudes", percentiles, "percentile", measure),
        "by count": (
            "Typical magnitude by count",
            first["link_edges"],
            "events (start of bin)",
            measure,
        ),
        "totals": ("Totals above 0", percentiles, "percentile", measure),
    }
    shown = {statistic: axis for statistic, axis in shown.items() if statistic in first}
    figure, axes = panels(len(shown), 2 if len(shown) == 4 else 3, 2.4)
    handles = {}
    for ax, (statistic, (title, x, xlabel, ylabel)) in zip(axes, shown.items(), strict=True):
        for rank, fit in enumerate(fits.values()):
            if values := fit["details"].get(statistic):
                handles[fit["title"]] = _band(ax, x, values, rank)
        (handles["Data"],) = ax.plot(x, first[statistic]["observed"], "o", color=INK, ms=3.5)
        ax.set(title=title, xlabel=xlabel, ylabel=ylabel)
        if statistic != "counts":
            ax.set_yscale("log")
        plain_ticks(ax.xaxis)
        plain_ticks(ax.yaxis)
        if "events" in xlabel and max(x) < 6:
            ax.set_xticks(x)
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=3, fontsize=8)
    caption = (
        "Posterior predictive checks: the data (dots) against the median and central 95% of data "
        "sets simulated from each fit (lines and bands)."
    )
    return Plot("predictive", "fit", caption, figure)


def _band(ax: Axes, x: Any, values: dict[str, list[float]], rank: int) -> Any:
    colour = COLOURS[rank % len(COLOURS)]
    ax.fill_between(x, values["lower"], values["upper"], color=colour, alpha=0.2, lw=0)
    return ax.plot(x, values["median"], DASHES[rank % len(DASHES)], color=colour, lw=1.2)[0]


def _residuals(title: str, views: dict[str, Any]) -> Plot:
    figure, axes = panels(3 * len(views), len(views), 1.9)
    for (name, view), (top, middle, bottom) in zip(
        views.items(), axes.reshape(3, -1).T, strict=True
    ):
        predicted, is_count = np.array(view["predicted"]), name == "counts"
        residual = (
            "(observed - predicted) / \N{SQUARE ROOT}predicted"
            if is_count
            else "log(observed / predicted)"
        )
        dots: dict[str, Any] = {"ls": "", "marker": "o", "ms": 3, "mew": 0, "alpha": 0.55}
        ends = np.array([predicted.min() / 1.1, predicted.max() * 1.1])
        top.plot(predicted, view["observed"], **dots)
        top.plot(ends, ends, color=INK, lw=0.7)
        top.set(title=name.capitalize(), xlabel="predicted", ylabel="observed")
        middle.plot(predicted, view["residual"], **dots)
        middle.plot(ends, [0, 0], color=INK, lw=0.7)
        middle.set(xlabel="predicted", ylabel="residual")
        bottom.stairs(view["heights"], view["edges"], fill=True, color=COLOURS[0], alpha=0.6)
        bottom.set(xlabel=residual, ylabel="units")
        if not is_count:
            top.set(xscale="log", yscale="log")
            middle.set_xscale("log")
        for ax in (top, middle, bottom):
            plain_ticks(ax.xaxis)
            plain_ticks(ax.yaxis)
    caption = (
        f"{title}: each unit's observed value and residual against its prediction, and histograms "
        "of the residuals. Mean magnitudes and totals are of the units with events."
    )
    if any(sum(view["heights"]) > len(view["residual"]) for view in views.values()):
        caption += " The dots are an even sample of the units, with the most extreme ones."
    return Plot("residuals", "fit", caption, figure)
