"""Summaries of draws, and whether the chains can be trusted."""

from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from stopsum.core.posterior import Posterior
from stopsum.core.wording import tails

MAX_RHAT = 1.01
MIN_ESS = 400
MIN_BFMI = 0.3
CHECKED_GROUP_EFFECTS = 200
TRACE_POINTS = 200


def mixing(draws: np.ndarray) -> pd.DataFrame:
    """R-hat and bulk ESS of chain x draw x quantity. A constant has neither."""
    result = np.full((2, draws.shape[-1]), np.nan)
    varies = np.ptp(draws, axis=(0, 1)) > 1e-10
    if varies.any():
        by_quantity = np.moveaxis(draws[..., varies], -1, 0)
        # R-hat splits each chain in two, so ArviZ is given the halves of a lone chain.
        chains, length = draws.shape[:2]
        halves = by_quantity[..., : length // 2 * 2].reshape(len(by_quantity), 2, -1)
        result[0, varies] = array_stats.rhat(halves if chains == 1 else by_quantity)
        result[1, varies] = array_stats.ess(by_quantity)
    return pd.DataFrame({"rhat": result[0], "ess_bulk": result[1]})


def tail_ess(draws: np.ndarray) -> np.ndarray:
    """For the 5% and 95% quantiles of chain x draw x quantity. A constant has none."""
    result = np.full(draws.shape[-1], np.nan)
    if (varies := np.ptp(draws, axis=(0, 1)) > 1e-10).any():
        by_quantity = np.moveaxis(draws[..., varies], -1, 0)
        result[varies] = array_stats.ess(by_quantity, method="tail", prob=0.05)
    return result


def summarise_draws(
    names: list[tuple[str, str]], draws: np.ndarray, interval: float
) -> pd.DataFrame:
    """One row for each quantity of chain x draw x quantity, with an equal-tailed interval."""
    lower, upper = np.quantile(draws, tails(interval), axis=(0, 1))
    table = pd.DataFrame(names, columns=["part", "term"]).assign(
        mean=draws.mean(axis=(0, 1)), sd=draws.std(axis=(0, 1), ddof=1), lower=lower, upper=upper
    )
    return table.join(mixing(draws))


def convergence(posterior: Posterior) -> dict[str, Any]:
    """The worst of the population parameters and of evenly spaced group effects."""
    stride = -(-posterior.effects.shape[-1] // CHECKED_GROUP_EFFECTS) or 1
    table = mixing(np.concatenate([posterior.population, posterior.effects[..., ::stride]], -1))
    energy = posterior.stats.get("energy")
    return {
        # A parameter that never moved has not mixed.
        "rhat": float(table["rhat"].fillna(np.inf).max()),
        "ess_bulk": float(table["ess_bulk"].fillna(0).min()),
        "divergences": int(posterior.stats.get("diverging", np.zeros(1)).sum()),
        "ess_tail": float(np.nan_to_num(tail_ess(posterior.population)).min()),
        "bfmi": np.nan if energy is None else float(array_stats.bfmi(energy).min()),
    }


def shortfalls(found: dict[str, Any]) -> list[str]:
    """What keeps a fit from being trusted."""
    failed = []
    if found["rhat"] >= MAX_RHAT:
        failed.append(f"R-hat reaches {found['rhat']:.3f} (it should stay under {MAX_RHAT})")
    if found["ess_bulk"] < MIN_ESS:
        failed.append(f"bulk ESS falls to {found['ess_bulk']:.0f} (it should reach {MIN_ESS})")
    if found["ess_tail"] < MIN_ESS:
        failed.append(f"tail ESS falls to {found['ess_tail']:.0f} (it should reach {MIN_ESS})")
    if found["divergences"]:
        failed.append(f"{found['divergences']} of the transitions diverged")
    if found["bfmi"] < MIN_BFMI:
        failed.append(f"E-BFMI falls to {found['bfmi']:.2f} (it should reach {MIN_BFMI})")
    return failed


def chain_views(draws: np.ndarray) -> dict[str, Any]:
    """What the trace and rank plots show of one parameter's chain x draw."""
    chains, length = draws.shape
    stride = -(-length // TRACE_POINTS)
    ranks = array_stats.compute_ranks(draws.ravel(), relative=True).reshape(chains, length)
    grid = np.linspace(0, 1, 21)
    excess = (ranks[..., None] <= grid).mean(axis=1) - grid
    return {"stride": stride, "trace": draws[:, ::stride], "rank_excess": excess}


def energy_histograms(energy: np.ndarray) -> dict[str, np.ndarray]:
    """The energy about its mean, and its change from draw to draw."""
    level, change = (energy - energy.mean()).ravel(), np.diff(energy).ravel()
    edges = np.histogram_bin_edges(np.r_[level, change], 30)
    return {
        "edges": edges,
        "level": np.histogram(level, edges, density=True)[0],
        "change": np.histogram(change, edges, density=True)[0],
    }
