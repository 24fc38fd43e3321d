"""Every number of the paper's three worked examples, and its claims about the methods.

The data could not be found. A replica is one simulated study, drawn with the printed effects, so
its estimates differ from the paper's by sampling error and can confirm none of them.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import norm

from stopsum.classical.files import ClassicalFiles
from stopsum.classical.sections import open_study
from stopsum.classical.simulation_method import simulation_method
from stopsum.core.files import read_json
from stopsum.core.prepared import load_prepared, read_csv
from stopsum.datasets.tidy import tidy_tables
from stopsum.paths import BUNDLED_STUDIES
from stopsum.reproduce.classical import CARDS, CHARITY, PORTAL
from stopsum.reproduce.result import Result, claim, estimates, near
from stopsum.sums.data import Observed

NO_DATA = "The data could not be found. Ours is from a simulated replica."
NO_DIC = "The data could not be found, and a replica's deviance and correlations are its own."
LEFT, RIGHT, HIGH = "condition[left]", "condition[right]", "similarity[high]"
WITHOUT_OURS = {
    "Portal (2.1): log-likelihood of durations, exponential and lognormal": "-15341.0, -1679.6",
    "Portal (2.1): correlation of predicted and observed magnitudes, the same": "0.907, 0.991",
    "Portal (2.4): mean deviance and DIC of the sums, null LN model": "1088.0, 1091.0",
    "Portal (2.4): the same, with the effects": "1086.0, 1090.0",
    "Portal (2.4): correlations for means and sums, GG; LN": "0.903, 0.978; 0.991, 0.816",
    "Portal (2.4): DIC of sums and magnitudes, GG; LN": "1106, 29040; 1090, 28560",
    "Charity (2.4): correlations for means and sums, GG; LN": "0.996, 0.999; 0.927, 0.962",
    "Charity (2.4): DIC of sums and magnitudes, GG; LN": "2574, 99960; 2813, 99810",
    "Charity (2.4): the balance of evidence": "favours GG",
    "Cards (4.1): by DIC and correlations": "GG outperforms LN",
    "Cards (4.1): R squared of GG for means, frequencies and sums": "0.9997, 0.9999, 0.9999",
}
NOT_IN_OUR_COPY = {
    "Table 1: the estimates by simulation and by the Bayesian models": "a table",
    "Figure 1: residuals of the sums": "near normal (charity); a few outliers (portal)",
    "Tables 7 and 8: the three-level coefficients that the text does not quote": "two tables",
    "Figure 2: residuals of the three-level model": "moderate skew; outliers without influence",
}


def _replica(quantity: str, printed: str, ours: str) -> Result:
    return Result(quantity, printed, ours, "not checkable", NO_DATA)


def _interval(row: pd.Series) -> str:
    return f"{row['mean']:.3f} [{row['lower']:.3f}, {row['upper']:.3f}]"


def _simulated(name: str, family: str) -> pd.DataFrame:
    rows = read_csv(ClassicalFiles(PORTAL).table(name), [])
    rows = rows[rows["fit"] == f"simulation_{family}"]
    return rows.set_index("statistic" if "statistic" in rows else rows["part"] + " " + rows["term"])


def _portal() -> Iterator[Result]:
    people = read_json(ClassicalFiles(PORTAL).data_record)["design"]["participants"]
    yield near("Portal (1.3): people in the replica", people, 57, 0)
    found = _simulated("simulation", "lognormal")
    for term, printed in ((LEFT, "0.135, p = 0.14"), (RIGHT, "0.020, p = 0.83")):
        mean, sd = found.loc[f"frequency {term}", ["mean", "sd"]]
        ours = f"{mean:.3f}, p = {2 * norm.sf(abs(mean / sd)):.2f}"
        yield _replica(f"Portal (1.3): {term} on frequency", printed, ours)
    for term, printed in ((LEFT, "0.111, t = 1.4"), (RIGHT, "0.098, t = 1.2")):
        mean, sd = found.loc[f"magnitude {term}", ["mean", "sd"]]
        yield _replica(
            f"Portal (1.3): {term} on duration", printed, f"{mean:.3f}, t = {mean / sd:.1f}"
        )
    total = found.loc[f"total {LEFT}"]
    yield _replica(f"Portal (1.3): {LEFT} on the total", "0.247 [0.048, 0.444]", _interval(total))
    implied = np.hypot(0.135 / norm.isf(0.07), 0.111 / 1.4) * norm.isf(0.025)
    yield Result(
        "Portal (1.3): that interval, from the paper's own p and t under independence",
        "[0.048, 0.444]",
        f"[{0.246 - implied:.3f}, {0.246 + implied:.3f}]",
        "for comparison",
        "The printed interval is narrower than its parts imply. Both leave out zero.",
    )
    totals = _simulated("simulation_totals", "lognormal")
    for column, printed in {
        "simulated": "9896, 2961; 7647, 9586, 11806",
        "observed": "10461, 4185; 7715, 9923, 14386",
    }.items():
        ours = "{:.0f}, {:.0f}; {:.0f}, {:.0f}, {:.0f}".format(*totals[column])
        yield _replica(f"Portal (2.1): mean, SD and quartiles of {column} totals", printed, ours)
    ratio = totals.loc["SD", "simulated"] / totals.loc["SD", "observed"]
    yield _replica(
        "Portal (2.1): LN under-estimates the variance and the upper quantiles",
        "simulated over observed SD 0.71",
        f"{ratio:.2f}",
    )


def _methods() -> Iterator[Result]:
    simulated = {family: _simulated("simulation", family) for family in ("lognormal", "gamma")}
    found = simulated["lognormal"]["mean"]
    added, total = found[f"frequency {LEFT}"] + found[f"magnitude {LEFT}"], found[f"total {LEFT}"]
    yield claim(
        "The effect on the total is the sum of the other two (1.2; 0.247 against 0.246 in 1.3)",
        f"{total:.3f} against {added:.3f}",
        abs(total - added) < 0.01,
        "Within 0.01 by the simulation method, on the portal replica.",
    )
    totals = pd.concat(simulated).query("part == 'total'")
    gap, skew = (totals["mean"] - totals["median"]).abs().max(), totals["skewness"].abs().max()
    yield claim(
        "The simulated coefficients have no skew, under GG or LN (2.1)",
        f"means and medians at most {gap:.4f} apart; skewness at most {skew:.2f}",
        skew < 0.1,
        "Skewness under 0.1, on the portal replica.",
    )
    study, files = open_study(str(BUNDLED_STUDIES / f"{PORTAL}.yaml"))
    observed = Observed.of(study, load_prepared(files, study.factors))
    again = simulation_method(study.model_copy(update={"seed": 2}), observed, "lognormal", 20_000)
    first, second = (t.query("part == 'total'") for t in (simulated["lognormal"], again.effects))
    columns = ["mean", "lower", "upper"]
    moved = np.abs(first[columns].to_numpy() - second[columns].to_numpy()).max()
    yield claim(
        "10,000 to 20,000 runs give stable results (2.1)",
        f"at most {moved:.4f} apart",
        moved < 0.1 * first["sd"].min(),
        "Estimates and interval ends move by under a tenth of an SD between the two.",
    )
    published = {
        family: estimates(PORTAL, "effects", f"published_{family}").loc[rows.index]
        for family, rows in simulated.items()
    }
    for family, bayesian in published.items():
        own = simulated[family]
        apart = ((own["mean"] - bayesian["mean"]).abs() / own["sd"]).max()
        yield claim(
            f"The simulation method and the Bayesian model agree closely (2.2), {family}",
            f"at most {apart:.2f} standard errors apart",
            apart < 0.5,
            "Every estimate within half a standard error, on the portal replica.",
        )
        ratios = (bayesian["sd"] / own["sd"]).groupby(own["part"].to_numpy()).mean()
        yield claim(
            f"Their standard errors differ for frequency alone (2.2), {family}",
            "Bayesian over simulated: " + ", ".join(f"{p} {r:.2f}" for p, r in ratios.items()),
            list(ratios.index[(ratios - 1).abs() > 0.1]) == ["frequency"],
            "Frequency is the one part where they are over 10% apart, on the portal replica.",
        )
    lognormal, gamma = published.values()
    apart = ((lognormal["mean"] - gamma["mean"]).abs() / gamma["sd"]).max()
    yield claim(
        "LN and GG agree on their coefficients (2.2)",
        f"at most {apart:.2f} SDs apart",
        apart < 0.5,
        "Every estimate within half a posterior SD, on the portal replica.",
    )
    yield Result(
        "The models converge after a burn-in of 5,000 iterations (2.2, 4.1)",
        "stated in words",
        "see the convergence rows below",
        "not checkable",
        "It describes OpenBUGS on the original data. We sample with Stan.",
    )


def _charity() -> Iterator[Result]:
    for family, part, printed in (
        ("lognormal", "frequency", "-0.069 [-0.330, 0.201]"),
        ("lognormal", "magnitude", "0.306 [0.064, 0.550]"),
        ("lognormal", "total", "0.237 [-0.118, 0.596]"),
        ("gamma", "magnitude", "0.179 [-0.042, 0.399]"),
    ):
        row = estimates(CHARITY, "effects", f"published_{family}").loc[f"{part} {HIGH}"]
        yield _replica(f"Charity (2.3, 2.4): {HIGH} on {part}, {family}", printed, _interval(row))


def _cards() -> Iterator[Result]:
    design = read_json(ClassicalFiles(CARDS).data_record)["design"]
    yield near("Cards (4.1): people in the replica", design["participants"], 134, 0)
    yield near("Cards (4.1): rounds a person", design["units"] / design["participants"], 4, 0)
    ours = f"{design['events'] / design['units']:.1f}; {design['events']:,}"
    yield _replica("Cards (4.1): inspections a round; in all", "28.5; 15,276", ours)
    effects = estimates(CARDS, "effects", "joint_gamma").query("term != 'Intercept'")
    deck = _interval(effects.loc["frequency deck[means]"])
    yield _replica("Cards (4.1): deck type on frequency", "-0.093", deck)
    clear = effects[(effects["lower"] > 0) | (effects["upper"] < 0)]
    for part, printed in {
        "frequency": "deck type alone",
        "magnitude": "both primes and avoidance; not aversion, frame or deck type",
        "total": "both primes and avoidance; not deck type",
    }.items():
        terms = ", ".join(clear.loc[clear["part"] == part, "term"]) or "none"
        yield _replica(f"Cards (4.1): clear effects on {part}", printed, terms)


def results() -> Iterator[Result]:
    units = tidy_tables("advertisement_gaze")["units"]
    for column, printed in {"participant": 185, "element": 3, "advertisement": 48}.items():
        yield near(
            f"Advertisements (1.1): {column}s in the replica", units[column].nunique(), printed, 0
        )
    for example in (_portal, _methods, _charity, _cards):
        yield from example()
    for quantity, value in WITHOUT_OURS.items():
        yield Result(quantity, value, "", "not checkable", NO_DIC)
    for quantity, value in NOT_IN_OUR_COPY.items():
        why = "It is not in our copy of the paper, and the data could not be found."
        yield Result(quantity, value, "", "not checkable", why)
    yield Result(
        "Equation 16: an event-level predictor's coefficient enters the log total times its sum",
        "a proposal",
        "effects come from expected totals instead",
        "not checkable",
        "The paper fits no such model.",
    )
