"""The figures of a signal detection study."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from stopsum.report.drawing import COLOURS, INK, Plot, panels
from stopsum.sdt.stage_figures import stage_plots

DASHES = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2))]
Z_LIMIT = 3.2


def plots(summary: dict[str, Any]) -> Iterator[Plot]:
    details = next(iter(summary["fits"].values()))["details"]
    yield _evidence(details["evidence"])
    if len(details["people"]["Condition"]) > 1:
        yield _classical(details["people"])
        yield _people(details["people"], details["is_unequal"])
    shares = details["proportions"]
    yield _ratings(shares) if len(shares["answers"]) > 2 else _proportions(shares)
    if details["rocs"]:
        yield _rocs(details["rocs"])
    for fit in summary["fits"].values():
        if "stages" in fit:
            yield from stage_plots(fit["stages"], fit["details"]["coefficients"])


def _colour(at: int) -> str:
    return COLOURS[at % len(COLOURS)]


def _evidence(evidence: dict[str, Any]) -> Plot:
    figure, (ax,) = panels(1, 1, 3.0)
    curves = [("noise", (0.0, 1.0)), *evidence["signals"]]
    ends = [mean + side * 3.3 * sd for _, (mean, sd) in curves for side in (-1, 1)]
    x = np.linspace(min(ends), max(ends), 200)
    for at, (label, (mean, sd)) in enumerate(curves):
        density = np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
        colour = _colour(at - 1) if at else "#777777"
        ax.plot(x, density, color=colour, label="signal" if label == "all" else label)
        ax.fill_between(x, density, color=colour, alpha=0.12, lw=0)
    for (label, thresholds), dashes in zip(evidence["criteria"], DASHES, strict=False):
        name = "criterion" if label == "all" else f"criterion, {label}"
        for at, threshold in enumerate(thresholds):
            is_main = at == evidence["criterion_at"]
            style = {"lw": 1.4, "label": name} if is_main else {"lw": 0.6}
            ax.axvline(threshold, color=INK, ls=dashes, **style)
    ax.set(xlabel="evidence, in noise SDs from the noise mean", ylabel="density", ylim=(0, None))
    figure.legend(loc="outside right upper")
    caption = "A typical participant's evidence distributions and criteria, at posterior means."
    if len(evidence["criteria"][0][1]) > 1:
        caption += " The thin lines are the other thresholds between ratings."
    caption += " Only the first conditions are drawn." * evidence["is_cut_short"]
    return Plot("evidence", "effects", caption, figure)


def _by_condition(people: dict[str, list]) -> Iterator[tuple[str, dict, dict[str, np.ndarray]]]:
    columns = {name: np.array(values) for name, values in people.items()}
    for at, label in enumerate(dict.fromkeys(people["Condition"])):
        style = {"color": _colour(at), "marker": "os"[at // len(COLOURS) % 2], "ms": 3, "ls": ""}
        yield label, style, {k: v[columns["Condition"] == label] for k, v in columns.items()}


def _classical(people: dict[str, list]) -> Plot:
    figure, (ax,) = panels(1, 1, 3.0)
    for label, style, own in _by_condition(people):
        ax.plot(own["Classical d'"], own["Classical c"], label=label, alpha=0.8, **style)
    ax.axhline(0, color=INK, lw=0.6, ls=":")
    ax.set(xlabel="classical d'", ylabel="classical c")
    if len(set(people["Condition"])) > 1:
        figure.legend(loc="outside right upper")
    caption = "Each person's d' and c from their hit and false-alarm rates alone, before any model."
    return Plot("classical", "data", caption, figure)


def _people(people: dict[str, list], is_unequal: bool) -> Plot:
    figure, axes = panels(2, 2, 3.6)
    for label, style, own in _by_condition(people):
        ends = (own["d' lower"], own["d' upper"])
        axes[0].vlines(own["Classical d'"], *ends, color=style["color"], lw=0.5, alpha=0.5)
        axes[0].plot(own["Classical d'"], own["d'"], label=label, **style)
        axes[1].plot(own["Classical c"], own["c"], **style)
    for ax, name in zip(axes, ("d'", "c"), strict=True):
        ax.axline((np.mean(people[name]),) * 2, slope=1, color=INK, lw=0.6, ls=":")
        ax.set(xlabel=f"classical {name}", ylabel=f"the model's {name}")
    if len(set(people["Condition"])) > 1:
        figure.legend(loc="outside lower center", ncols=3)
    caption = (
        "Each person's estimates against the classical ones, with intervals for d'. The model "
        "draws uncertain ones towards the group."
    )
    caption += " The classical ones assume equal variance, so the two differ." * is_unequal
    return Plot("participants", "effects", caption, figure)


def _proportions(shares: dict[str, Any]) -> Plot:
    conditions = shares["conditions"]
    observed, lower, upper = (np.array(shares[k])[:, 1] for k in ("observed", "lower", "upper"))
    figure, (ax,) = panels(1, 1, 0.8 + 0.25 * len(conditions))
    rows = range(len(conditions))
    ax.barh(rows, observed, color="#dddddd", height=0.7)
    ax.hlines(rows, lower, upper, color=COLOURS[0], lw=9, alpha=0.7)
    ax.plot(observed, rows, "o", color=INK, ms=3)
    ax.set(xlim=(0, 1), xlabel='share of "signal" answers', ylim=(len(rows) - 0.5, -0.5))
    ax.set_yticks(rows, conditions)
    caption = "Observed proportions (grey bars, dots) and the central 95% of predicted ones (blue)."
    return Plot("proportions", "fit", caption, figure)


def _ratings(shares: dict[str, Any]) -> Plot:
    figure, axes = panels(len(shares["conditions"]), 3, 2.0)
    places = range(len(shares["answers"]))
    turned = 60 * (sum(map(len, shares["answers"])) > 24)
    for at, (ax, label) in enumerate(zip(axes, shares["conditions"], strict=True)):
        ax.bar(places, shares["observed"][at], color="#dddddd")
        ax.vlines(places, shares["lower"][at], shares["upper"][at], color=COLOURS[0], lw=9)
        ax.plot(places, shares["observed"][at], "o", color=INK, ms=3)
        ax.set(title=label, xlabel="rating", ylim=(0, 1.1 * np.max(shares["upper"])))
        ax.set_ylim(top=max(ax.get_ylim()[1], 1.05 * np.max(shares["observed"])))
        ax.set_xticks(places, shares["answers"], rotation=turned)
    axes[0].set_ylabel("share of answers")
    caption = "Observed ratings (grey bars, dots) and the central 95% of predicted ones (blue)."
    return Plot("proportions", "fit", caption, figure)


def _rocs(rocs: list[dict[str, Any]]) -> Plot:
    """Conditions that share a curve overlap, which is the point of drawing them together."""
    figure, (plain, probit) = panels(2, 2, 4.0)
    for at, roc in enumerate(rocs):
        colour, z, curve = _colour(at), np.array(roc["z"]), np.array(roc["curve"])
        points = np.array(roc["points"]["observed"])
        for ax, scale, observed in ((plain, ndtr, points), (probit, np.asarray, ndtri(points))):
            ax.fill_between(scale(z), *scale(curve[::2]), color=colour, alpha=0.25, lw=0)
            ax.plot(scale(z), scale(curve[1]), color=colour, lw=1)
            style = {"color": colour, "ms": 4, "mec": INK, "mew": 0.5}
            label = roc["label"] if ax is plain else None
            ax.plot(*observed, "os"[at // len(COLOURS) % 2], label=label, **style)
    for ax in (plain, probit):
        ax.axline((0.5, 0.5), slope=1, color=INK, lw=0.6, ls=":")
    plain.set(title="ROC", xlabel="false-alarm rate", ylabel="hit rate", xlim=(0, 1), ylim=(0, 1))
    probit.set(title="zROC", xlabel="z(false-alarm rate)", ylabel="z(hit rate)")
    probit.set(xlim=(-Z_LIMIT, Z_LIMIT), ylim=(-Z_LIMIT, Z_LIMIT))
    if len(rocs) > 1:
        figure.legend(loc="outside lower center", ncols=3)
    caption = (
        "The model's ROC with its 95% band, and the observed points. Both pool the study's own "
        "people, so the curve lies below a typical participant's."
    )
    return Plot("roc", "fit", caption, figure)
