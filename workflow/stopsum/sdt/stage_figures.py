"""PMwG's first chain through its three stages."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from stopsum.report.drawing import COLOURS, INK, Plot, panels


def stage_plots(stages: dict[str, Any], coefficients: list[str]) -> Iterator[Plot]:
    starts = np.cumsum([0, *(stage["iterations"] for stage in stages.values())])
    pairs = list(zip(starts, stages.values(), strict=False))
    iterations = np.concatenate([start + np.array(stage["at"]) + 1 for start, stage in pairs])

    def joined(key: str) -> np.ndarray:
        return np.concatenate([stage[key] for stage in stages.values()])

    def mark_stages(ax: Axes) -> None:
        for start in starts[1:-1]:
            ax.axvline(start, color=INK, lw=0.8)
        # The square root leaves room for the short early stages.
        ax.set_xscale("function", functions=(lambda x: np.sqrt(np.abs(x)), np.square))
        ax.set(xlim=(0, starts[-1]), xlabel="iteration (square-root scale)")
        ax.set_xticks(starts)
        middles = (np.sqrt(starts[:-1]) + np.sqrt(starts[1:])) ** 2 / 4
        for name, middle in zip(stages, middles, strict=True):
            ax.text(middle, 1.02, name, ha="center", transform=ax.get_xaxis_transform())

    figure, (ax,) = panels(1, 1, 3.0)
    for at, (name, trace) in enumerate(zip(coefficients, joined("group_means").T, strict=True)):
        dashes = ("-", "--", ":")[at // len(COLOURS) % 3]
        ax.plot(iterations, trace, lw=0.8, color=COLOURS[at % len(COLOURS)], ls=dashes, label=name)
    ax.set_ylabel("group mean")
    mark_stages(ax)
    figure.legend(loc="outside right upper")
    caption = "PMwG: the group means in the first chain. Only the sample stage is kept."
    yield Plot("pmwg_group_means", "convergence", caption, figure)

    figure, (ax,) = panels(1, 1, 3.0)
    ax.plot(iterations, joined("log_likelihoods"), lw=0.6)
    ax.set_ylabel("log-likelihood")
    mark_stages(ax)
    caption = (
        "PMwG: people's log-likelihoods in the first chain, one line a person. Each should rise "
        "early in the burn stage and then stay level."
    )
    yield Plot("pmwg_log_likelihoods", "convergence", caption, figure)
