"""Each claim that section 3 makes in words, against the regenerated power study.

Two rates differ if they are over three Monte Carlo errors apart.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from stopsum.classical.paper_power import cells
from stopsum.classical.paper_power.section import matched
from stopsum.core.prepared import read_csv
from stopsum.reproduce.result import Result, claim, near

KEY = ["size", "frequency_effect", "magnitude_effect"]


def _span(values: pd.Series | np.ndarray, scale: float = 100, digits: int = 1) -> str:
    return f"{scale * values.min():z.{digits}f} to {scale * values.max():z.{digits}f}"


def _exceeds(a: pd.Series, b: pd.Series, runs: int) -> pd.Series:
    return a - b > 3 * np.sqrt((a * (1 - a) + b * (1 - b)) / runs)


def _design(table: pd.DataFrame) -> Iterator[Result]:
    counts = stats.nbinom(cells.COUNT_SHAPE, 0.5)
    yield near("Mean count at a probability of 0.5 and a scale of 10", counts.mean(), 10, 0)
    yield near("Its variance", counts.var(), 20, 0)
    for name, magnitude in {
        "Lognormal(6.81, 0.447)": stats.lognorm(cells.LOG_SD, scale=np.exp(cells.LOG_MEAN)),
        "Gamma(4, 250)": stats.gamma(cells.GAMMA_SHAPE, scale=cells.GAMMA_SCALE),
    }.items():
        ours = f"{magnitude.mean():.0f}, {magnitude.std():.0f}"
        yield Result(f"{name}: mean, SD", "about 1000, about 500", ours, "for comparison")
    totals = matched(table).query(
        "part == 'total' and scenario not in ['no effect', 'same, unequal']"
    )
    for distribution, rows in totals.groupby("distribution"):
        yield near(f"Cells with {distribution} magnitudes", len(rows), 120, 0)
    yield near("Runs a cell", table["runs"].min(), 10_000, 0)
    why = "The tables are not in our copy of the paper."
    yield Result("The numbers of Tables 2 to 6", "five tables", "shown below", "not checkable", why)


def _bias(table: pd.DataFrame) -> Iterator[Result]:
    table = table.assign(bias=table["estimate"] - table["truth"])
    rows = table.query("scenario == 'magnitude only' and part != 'frequency'")
    yield claim(
        "Magnitude effects are estimated accurately, in the magnitude and the sums models",
        f"bias {_span(rows['bias'], 1, 4)}",
        (rows["bias"].abs() < 0.005).all(),
        "Bias under 0.005 on the log scale, in every cell.",
    )
    only = table.query("scenario == 'frequency only' and part != 'magnitude'")
    for (part, model), rows in only.groupby(["part", "model"]):
        away = rows["bias"] * np.sign(rows["truth"])
        share = (away / rows["truth"].abs()).mean()
        error = np.sqrt((rows["estimate_se"] ** 2).sum()) / len(rows)
        yield claim(
            f"Frequency effects are over-estimated in the {model} model of the {part}",
            f"by {away.mean():.4f} (error {error:.4f}), or {share:.1%}",
            away.mean() > 3 * error,
            "The mean bias away from zero is over three Monte Carlo errors.",
        )


def _type_one(table: pd.DataFrame) -> Iterator[Result]:
    null = table.query("scenario == 'no effect'")
    for (part, model), rows in null.groupby(["part", "model"]):
        by_size = rows.groupby("size")["power"].mean()
        small, large = by_size.iloc[0], by_size.iloc[-1]
        error = np.sqrt(0.05 * 0.95 / (2 * rows["runs"].iloc[0]))
        yield claim(
            f"Type I error is mildly inflated, and less so in larger samples: {part}, {model}",
            ", ".join(f"{rate:.1%}" for rate in by_size) + " at 25 to 200 a group",
            0.05 + 3 * error < small < 0.08 and large < small,
            "At 25 a group it is clearly above 5% and under 8%, and at 200 it is lower.",
        )
    for model, rows in null.query("part == 'total'").groupby("model"):
        rate = rows.groupby("distribution")["power"].mean()
        yield claim(
            f"The inflation for sums is greater with gamma magnitudes, in the {model} model",
            f"{rate['gamma']:.2%} against {rate['lognormal']:.2%}",
            _exceeds(rate["gamma"], rate["lognormal"], 4 * rows["runs"].iloc[0]),
            "The mean of the four sizes is clearly higher.",
        )


def _power(table: pd.DataFrame) -> Iterator[Result]:
    runs = table["runs"].iloc[0]
    both = matched(table).pivot_table("power", ["scenario", *KEY], ["distribution", "part"])
    power = both["lognormal"]
    gap = (both["gamma"] - power).abs()["total"].drop(["no effect", "opposite, by magnitude"])
    yield claim(
        "The gamma model gives very similar power to the lognormal",
        f"sums: {100 * gap.mean():.1f} points apart on average, {100 * gap.max():.1f} at most",
        gap.max() < 0.1,
        "Under 10 points apart in every cell.",
    )

    def mirrored(scenario: str, column: str) -> tuple[pd.Series, pd.Series]:
        """Power for sums where that effect is negative, and in the cells of the other sign."""
        own = power.loc[scenario, "total"]
        negative = own[own.index.get_level_values(column) < 0]
        other = own[[(size, 0 - f, 0 - m) for size, f, m in negative.index]]
        return negative, other.set_axis(negative.index)

    def counted(first: pd.Series, second: pd.Series) -> tuple[str, bool]:
        higher, lower = (_exceeds(*pair, runs).sum() for pair in ((first, second), (second, first)))
        return f"higher in {higher} of {len(first)} cells, lower in {lower}", higher > 0 == lower

    more = "Clearly higher in some cells, and clearly lower in none."
    for part in ("magnitude", "frequency"):
        negative, positive = mirrored(f"{part} only", f"{part}_effect")
        words = f"Sums have more power for a negative {part} effect than for a positive one"
        yield claim(words, *counted(negative, positive), more)
        size, *effects = (negative - positive).idxmax()
        yield claim(
            f"That difference is largest at small to moderate samples and effects: {part}",
            f"largest at {size} a group and an effect of {abs(sum(effects))}",
            size <= 100 and abs(sum(effects)) <= 0.5,
            "It peaks at no more than 100 a group and 0.5 SDs.",
        )
    rows = power.loc["magnitude only"]
    words = "Sums have considerably less power than the magnitude model"
    ours, holds = counted(rows["magnitude"], rows["total"])
    yield claim(words, f"the magnitude model's is {ours}", holds, more)
    rows = power.loc["frequency only"]
    gap = rows["frequency"] - rows["total"]
    yield claim(
        "Sums have nearly the same power as the frequency model",
        f"lower by {_span(gap)} points; by {100 * gap.mean():.1f} on average",
        gap.abs().max() < 0.1,
        "Under 10 points apart in every cell.",
    )
    by_frequency, by_magnitude = (
        power.loc[f"{part} only", "total"].droplevel(f"{other}_effect").rename_axis(["size", "d"])
        for part, other in (("frequency", "magnitude"), ("magnitude", "frequency"))
    )
    yield claim(
        "A frequency effect moves the sums more than a magnitude effect of the same size",
        *counted(by_frequency, by_magnitude),
        f"{more} On our reading an SD is 45% of the mean count and 50% of the mean magnitude.",
    )
    opposed = matched(table).query(
        "distribution == 'lognormal' and scenario == 'opposite, by frequency' and part == 'total'"
    )
    signs = np.sign(opposed["estimate"]) * (opposed["estimate"].abs() > 3 * opposed["estimate_se"])
    yield claim(
        "Equal and opposite effects leave a negative effect on sums",
        f"negative in {(signs < 0).sum()} of {len(signs)} cells, positive in {(signs > 0).sum()}",
        (signs < 0).any() and not (signs > 0).any(),
        "Clearly negative in some cells, and clearly positive in none.",
    )
    yield claim(
        "With opposite effects, power is greater when frequency is the negative one",
        *counted(*mirrored("opposite, by frequency", "frequency_effect")),
        f"{more} This turns on how an SD of magnitude is applied, which the paper leaves open.",
    )
    same = pd.concat([power.loc["same"], power.loc["same, unequal"]]).reset_index()
    same = same[(same["size"] <= 50) & (same["frequency_effect"].abs() <= 0.5)]
    wins = _exceeds(same["total"], same[["frequency", "magnitude"]].max(axis=1), runs)
    named = (same["frequency_effect"].abs() == 0.5) & (same["magnitude_effect"].abs() == 0.2)
    margin = (same["total"] - same[["frequency", "magnitude"]].max(axis=1))[named]
    yield claim(
        "Sums can have more power than both parts, when the frequency effect is the larger",
        f"in {wins[named].sum()} of the 4 cells of 0.5 on frequency and 0.2 on magnitude "
        f"(margins of {_span(margin)} points)",
        wins[named].any(),
        "Clearly so in at least one of those cells.",
    )
    yield claim(
        "In Table 6 that happens in no other cell",
        f"in {wins[~named].sum()} of the other {(~named).sum()}",
        not wins[~named].any(),
        "Clearly so in none.",
    )


def results() -> Iterator[Result]:
    table = read_csv(cells.TABLE, [])
    for claims in (_design, _bias, _type_one, _power):
        yield from claims(table)
