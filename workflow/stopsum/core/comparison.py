"""A study's fits side by side, and against a null model: DIC, LOO and influential points."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.findings import Findings, Listing, Scoring
from stopsum.core.people import asks_between_people
from stopsum.core.posterior import Posterior
from stopsum.core.refit import brief_fit
from stopsum.core.scores import PERSON, Loo, Scores, score
from stopsum.core.wording import counted

NEGLIGIBLE = 4.0  # a difference in elpd
INFLUENTIAL = 5
DECISIVE = 2.5  # posterior SDs that one point may move an effect
PLOTTED = 300


@dataclass(frozen=True)
class Entry:
    title: str
    scoring: Scoring
    scores: Scores


@dataclass
class Compared:
    entries: dict[str, Entry] = field(default_factory=dict)  # a null model's name ends in _null
    tables: list[Listing] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    loo: list[dict[str, Any]] = field(default_factory=list)

    def record(self) -> dict[str, Any]:
        return {"sentences": self.sentences, "loo": self.loo}


def compare_fits(
    found: dict[str, Findings], posteriors: dict[str, Posterior], seed: int, cores: int = 1
) -> Compared:
    """The first fit of each outcome gets a null model."""
    wanted: dict[str, tuple[str, Scoring]] = {}
    by_person: dict[str, bool] = {}
    for name, findings in found.items():
        if scoring := findings.scoring:
            wanted[name] = findings.title, scoring
            if scoring.outcome not in by_person:
                by_person[scoring.outcome] = asks_between_people(scoring)
                if scoring.null and (null := scoring.null()):
                    wanted[f"{name}_null"] = f"{findings.title}, no predictors", null

    def scored(name: str) -> Scores | None:
        own = wanted[name][1]
        posterior = posteriors.get(name) or brief_fit(own.model, seed)
        return score(own, posterior, by_person[own.outcome], seed) if posterior else None

    compared = Compared()
    with ThreadPoolExecutor(cores) as pool:
        for (name, about), scores in zip(wanted.items(), pool.map(scored, wanted), strict=True):
            if scores:
                compared.entries[name] = Entry(*about, scores)
            else:
                compared.sentences.append(f"{about[0]}: left out, because its chain did not mix.")
    if compared.entries:
        _rank(compared)
        compared.tables.append(_deviance(compared.entries))
        name, first = next(iter(compared.entries.items()))
        compared.tables += [_influence(first, found[name], what) for what in first.scores.loo]
        compared.warnings += _decisive(compared.tables[-1]) if first.scores.loo else []
    return compared


def _deviance(entries: dict[str, Entry]) -> Listing:
    rows = [
        (part, entry.title, round(mean, 1), round(excess, 1), round(mean + excess, 1))
        for entry in entries.values()
        for part, (mean, excess) in entry.scores.deviance.items()
    ]
    table = pd.DataFrame(rows, columns=["Part", "Model", "Mean deviance", "pD", "DIC"])
    table = pd.concat(group for _, group in table.groupby("Part", sort=False))
    has_groups = any(entry.scoring.model.hierarchy.blocks for entry in entries.values())
    given = ", given the group effects" * has_groups
    caption = f"Deviance of each part{given}. Within a part, lower is better."
    return Listing("deviance", "comparison", caption, table)


def _difference(loo: Loo, other: Loo | None = None) -> tuple[float, float]:
    """The summed elpd, or its excess over another's, with a standard error."""
    values, count = loo.elpd - (other.elpd if other else 0), loo.weights.sum()
    total = float(values @ loo.weights)
    variance = (values - total / count) ** 2 @ loo.weights / max(count - 1, 1)
    return total, float(np.sqrt(count * variance))


def _rank(compared: Compared) -> None:
    groups: dict[tuple[str, str], dict[str, Loo]] = {}
    for name, entry in compared.entries.items():
        for what, loo in entry.scores.loo.items():
            groups.setdefault((entry.scoring.outcome, what), {})[name] = loo
    for at, ((outcome, what), loos) in enumerate(groups.items()):
        ranked = sorted(loos, key=lambda name: -_difference(loos[name])[0])
        rows = [_row(name, compared, loos[name], loos[ranked[0]]) for name in ranked]
        first = next(iter(loos.values()))
        k = np.sort(first.k[~np.isnan(first.k)]).clip(max=3)
        spaced = np.linspace(0, len(k) - 1, min(len(k), PLOTTED)).astype(int)
        shown = np.union1d(spaced, np.arange(len(k))[-20:])
        title = compared.entries[next(iter(loos))].title
        plotted = {"title": title, "rank": len(k) - shown, "k": k[shown], "limit": first.limit}
        compared.loo.append({"left_out": what, "rows": rows} | plotted)
        table = pd.DataFrame(rows).drop(columns="fit").round(2)
        table.columns = pd.Index(
            ["Model", "elpd", "SE", "p_loo", "Difference", "Its SE", "Max k", "High k", "Mended"]
        )
        caption = f"Leaving out one {what} at a time, to predict its {outcome}. Higher is better."
        compared.tables.append(Listing(f"loo_{at + 1}", "comparison", caption, table))
        _describe(compared, what, loos, rows)


def _row(name: str, compared: Compared, loo: Loo, best: Loo) -> dict[str, Any]:
    (elpd, error), (difference, its_error) = _difference(loo), _difference(loo, best)
    return {
        "fit": name,
        "title": compared.entries[name].title,
        "elpd": round(elpd, 1),
        "se": round(error, 1),
        "p_loo": round(float(loo.fitted @ loo.weights) - elpd, 1),
        "difference": round(difference, 1),
        "difference_se": round(its_error, 1),
        "max_k": float(np.fmax.reduce(loo.k)),
        "high_k": len(loo.high),
        "mended": len(loo.mended),
    }


def _describe(
    compared: Compared, what: str, loos: dict[str, Loo], rows: list[dict[str, Any]]
) -> None:
    (first, own), *others = loos.items()
    for name, loo in others:
        lead, error = _difference(own, loo)
        title = compared.entries[name].title
        is_null = name == f"{first}_null"
        subject = "the model" if is_null else f"the {_lowered(compared.entries[first].title)}"
        rival = "one with no predictors" if is_null else f"the {_lowered(title)}"
        clear = abs(lead) > max(NEGLIGIBLE, 2 * error)
        how = f"predicts {'better' if lead > 0 else 'worse'} than"
        how = how if clear else "cannot be told from"
        text = (
            f"Leaving out one {what} at a time, {subject} {how} {rival} "
            f"(elpd difference {lead:z,.1f}, SE {error:,.1f})."
        )
        compared.sentences.append(text)
        if clear and lead < 0 and not is_null and not compared.warnings:
            compared.warnings.append(f"{text} Put the better one first in the study file.")
    compared.sentences += [
        f"{row['title']}: Pareto k is high for {counted(left, what)} that could not be refitted, "
        "so its elpd may be too high."
        for row in rows
        if (left := row["high_k"] - row["mended"])
    ]


def _lowered(title: str) -> str:
    """A title inside a sentence."""
    name, _, rest = title.partition(", ")
    return name[0].lower() + name[1:] + (f" ({rest})" if rest else "")


def _influence(entry: Entry, findings: Findings, what: str) -> Listing:
    """To first order, leaving a point out moves an effect by minus their covariance."""
    loo, scoring = entry.scores.loo[what], entry.scoring
    effects = {name: d[loo.index] for name, d in findings.effects.items() if np.ptp(d) > 1e-10}
    effects = {name: d for name, d in effects.items() if name[1] != "Intercept"} or effects
    draws = np.array(list(effects.values()))
    standard = (draws - draws.mean(axis=1, keepdims=True)) / draws.std(axis=1, keepdims=True)
    shifts = {at: -standard @ (own - own.mean()) / len(own) for at, own in loo.widest.items()}
    columns = [scoring.person] if what == PERSON else list(scoring.naming or scoring.points)
    rows = []
    moving = sorted(shifts, key=lambda at: -np.abs(shifts[at]).max())[:INFLUENTIAL]
    # A point of high k may leave the means alone and still set the widths of the intervals.
    heavy = sorted(shifts.keys() & set(loo.high), key=lambda at: -loo.k[at])[:INFLUENTIAL]
    for at in dict.fromkeys(moving + heavy):
        most = np.abs(shifts[at]).argmax()
        label = scoring.points[columns].iloc[loo.rows[at]].dropna()
        name = ", ".join(f"{column} {value}" for column, value in label.items())
        effect = " ".join(list(effects)[most])
        rows.append((name, effect, round(shifts[at][most], 2), round(loo.k[at], 2)))
    headings = [what.capitalize(), "Effect that moves most", "By (posterior SDs)", "Pareto k"]
    caption = (
        f"The most influential {what}s: roughly how far an effect moves when one is left out. "
        "One of high Pareto k may move it further, or change its interval."
    )
    return Listing(f"influential_{what}s", "fit", caption, pd.DataFrame(rows, columns=headings))


def _decisive(influence: Listing) -> list[str]:
    return [
        f"One case decides an effect: without {name}, {effect} would move by about "
        f"{abs(shift):.0f} posterior SDs. Its interval is too narrow to show that, so report the "
        "results with and without it."
        for name, effect, shift, _ in influence.rows.head(1).to_numpy()
        if abs(shift) > DECISIVE
    ]
