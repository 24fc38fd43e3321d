"""The figures that every model has."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.wording import percent
from stopsum.report.drawing import COLOURS, INK, Plot, panels, plain_ticks, wrapped

MARKERS = "osD^v"


def shared_plots(summary: dict[str, Any]) -> Iterator[Plot]:
    yield _forest(summary, pd.DataFrame(summary["effects"]))
    if summary["prior_predictive"]:
        yield _prior_predictive(summary["prior_predictive"])
    for at, (name, fit) in enumerate(summary["fits"].items()):
        if at == 0 or fit["shortfalls"] or "engine" in fit:
            yield _chains(name, fit)
    if summary["comparison"]["loo"]:
        yield _pareto(summary["comparison"]["loo"])


def _forest(summary: dict[str, Any], effects: pd.DataFrame) -> Plot:
    compared = effects[effects["term"] != "Intercept"]
    shown = compared if len(compared) else effects
    parts, terms = (list(shown[column].unique()) for column in ("part", "term"))
    fits = list(summary["fits"])
    columns = 2 if len(parts) == 4 else 3
    figure, axes = panels(len(parts), columns, 1.2 + len(terms) * (0.2 + 0.08 * len(fits)))
    scale = np.exp if summary["log_scale"] else np.asarray
    handles = {}
    for at, (ax, part) in enumerate(zip(axes, parts, strict=True)):
        own = shown[shown["part"] == part]
        present = list(own["fit"].unique())
        for place, fit in enumerate(present):
            rows, rank = own[own["fit"] == fit], fits.index(fit)
            offset = (place - (len(present) - 1) / 2) * min(0.22, 0.8 / len(present))
            y = [terms.index(term) + offset for term in rows["term"]]
            colour = COLOURS[rank % len(COLOURS)]
            lower, mean, upper = scale(rows[["lower", "mean", "upper"]].clip(-50, 50).T.to_numpy())
            ax.hlines(y, lower, upper, color=colour)
            (handles[fit],) = ax.plot(mean, y, MARKERS[rank % len(MARKERS)], color=colour, ms=4)
        if len(compared):
            ax.axvline(float(scale(0)), color=INK, lw=0.6, ls=":")
        ax.set(title=part, ylim=(len(terms) - 0.5, -0.5))
        ax.set_yticks(range(len(terms)), [wrapped(term) * (at % columns == 0) for term in terms])
        if summary["log_scale"]:
            ax.set(xscale="log", xlabel="ratio" if len(compared) else "expected value")
        else:
            ax.set(xlabel="difference" if len(compared) else "value")
        plain_ticks(ax.xaxis)
    if len(fits) > 1:
        titles = [summary["fits"][fit]["title"] for fit in handles]
        figure.legend(
            list(handles.values()), titles, loc="outside lower center", ncols=3, fontsize=8
        )
    caption = f"Posterior means of the effects, with {percent(summary['interval'])} intervals."
    return Plot("effects", "effects", caption, figure)


def _prior_predictive(checks: list[dict[str, Any]]) -> Plot:
    figure, axes = panels(len(checks), 3, 1.9)
    for ax, check in zip(axes, checks, strict=True):
        values, observed = np.array(check["simulated"], float), check["observed"]
        low, high = (
            np.quantile(values, [0.02, 0.98])
            if check["logarithmic"]
            else (min(values), max(values))
        )
        low, high = min(low, observed), max(high, observed)
        edges = np.linspace(low, high + 1e-9, 21)
        if check["logarithmic"]:
            edges = np.geomspace(max(low, 1e-9 * observed), high * 1.001, 21)
            ax.set_xscale("log")
        heights = np.histogram(values.clip(edges[0], edges[-1]), edges)[0]
        ax.stairs(heights, edges, fill=True, color=COLOURS[0], alpha=0.5)
        ax.axvline(observed, color=INK, lw=1.5)
        ax.set(xlabel=wrapped(check["statistic"]), yticks=[])
        ax.spines["left"].set_visible(False)
        plain_ticks(ax.xaxis)
    caption = (
        "Prior predictive check: statistics of data simulated from the priors alone (histograms, "
        "whose end bars take in the tails), and of the study's data (lines)."
    )
    return Plot("prior_predictive", "model", caption, figure)


def _chains(name: str, fit: dict[str, Any]) -> Plot:
    """A row of traces, and under it a row of ranks. The energy takes a last column."""
    views, energy = fit["chains"], fit["energy"]
    columns = len(views) + bool(energy)
    figure, axes = panels(2 * columns, columns, 1.7)
    for top, below, (parameter, view) in zip(axes, axes[columns:], views.items(), strict=False):
        draws, excess = np.array(view["trace"]).T, np.array(view["rank_excess"]).T
        top.plot(np.arange(len(draws)) * view["stride"], draws, lw=0.4, alpha=0.8)
        top.set_title(wrapped(parameter.removeprefix("groups "), 28, 4), fontsize=7.5)
        top.set_xlabel("draw")
        below.plot(np.linspace(0, 1, len(excess)), excess, lw=1)
        reach = max(0.1, 1.1 * np.abs(excess).max())
        below.set(xlabel="rank", ylim=(-reach, reach), xticks=[0, 1])
        for axis in (top.xaxis, top.yaxis, below.yaxis):
            plain_ticks(axis)
    axes[columns].set_ylabel("excess share")
    caption = (
        f"{fit['title']}: the slowest parameters' chains (top), and each chain's excess share of "
        "draws below each rank (bottom), which stays near 0 when chains agree."
    )
    if energy:
        top, below = axes[columns - 1], axes[-1]
        top.stairs(energy["level"], energy["edges"], fill=True, color=COLOURS[0], alpha=0.4)
        top.stairs(energy["change"], energy["edges"], color=INK)
        top.set(xlabel="energy", yticks=[])
        plain_ticks(top.xaxis)
        depths = np.flatnonzero(fit["tree_depths"])
        below.bar(depths, np.array(fit["tree_depths"])[depths], color=COLOURS[0], alpha=0.6)
        below.set(xlabel="tree depth", xticks=depths, yticks=[])
        caption += " Right: the energy (filled) with its change between draws, and the tree depths."
    return Plot(f"chains_{name}", "convergence", caption, figure)


def _pareto(loos: list[dict[str, Any]]) -> Plot:
    figure, axes = panels(len(loos), 2, 1.8)
    for ax, loo in zip(axes, loos, strict=True):
        ax.plot(loo["rank"], loo["k"], "o", ms=2.5)
        ax.axhline(loo["limit"], color=COLOURS[1], ls="--", lw=1)
        ax.set(xlabel=f"{loo['left_out']}s, by rank", ylabel="Pareto k", xscale="log")
        plain_ticks(ax.xaxis)
        plain_ticks(ax.yaxis)
    caption = (
        f"{loos[0]['title']}: Pareto k where the weights are least even. Above the dashed "
        "line, importance sampling is unreliable and the score is mended."
    )
    return Plot("pareto_k", "comparison", caption, figure)
