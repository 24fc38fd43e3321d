"""Posterior predictive checks of a sums model, and what a misfit asks the user to change."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from stopsum.core.design import distinct_by
from stopsum.core.findings import Listing, band, is_misfit
from stopsum.core.formula import in_formula
from stopsum.core.outliers import FEWEST_MEMBERS, distance_from_others
from stopsum.core.wording import number
from stopsum.sums.conditions import Conditions
from stopsum.sums.data import Observed
from stopsum.sums.model import SumsModel
from stopsum.sums.residuals import Predicted
from stopsum.sums.schema import SumsStudy

PROBABILITIES = np.array([0.01, 0.05, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.95, 0.99])
QUARTILES = {"lower quartile": 3, "median": 5, "upper quartile": 7}
COUNT_BINS, LINK_BINS = 16, 8
WITHIN = "SD of counts within conditions"
TAIL = "mean of the largest 1% of magnitudes"
LINK = "correlation of log count and log mean magnitude"
SPREAD = "SD of log totals"


def count_edges(n: np.ndarray) -> np.ndarray:
    """The first count of each bin. The last bin is open."""
    low, high = np.quantile(n, [0.005, 0.995]).astype(int)
    return np.unique(np.r_[0, np.linspace(low, high + 1, COUNT_BINS).astype(int)])


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    x, y = x - x.mean(), y - y.mean()
    return float(x @ y / scale) if (scale := np.sqrt((x @ x) * (y @ y))) > 1e-12 else 0.0


def _quantiles(ordered: np.ndarray) -> np.ndarray:
    return np.interp(PROBABILITIES * (len(ordered) - 1), np.arange(len(ordered)), ordered)


class Checks:
    """Statistics of the data beside those of data sets simulated from a fit."""

    def __init__(
        self,
        study: SumsStudy,
        model: SumsModel,
        conditions: Conditions,
        predicted: Predicted,
        replicates: Iterable[Observed],
    ) -> None:
        self.study, self.model, self.conditions, self.predicted = (
            study,
            model,
            conditions,
            predicted,
        )
        n = model.observed.n
        self.edges = count_edges(n)
        self.link_edges = np.unique(np.quantile(n[n > 0], np.arange(LINK_BINS) / LINK_BINS) // 1)
        if len(self.link_edges) == 1:  # most units have one event
            self.link_edges = np.unique(n[n > 0])[:3]
        self.cell = self._cells()
        self.seen = self._statistics(model.observed)
        each = [self._statistics(replicate) for replicate in replicates if replicate.n.any()]
        self.drawn = {name: np.array([one[name] for one in each]) for name in self.seen}
        self.bands = {name: band(self.seen[name], self.drawn[name]) for name in self.seen}

    def _cells(self) -> np.ndarray | None:
        """Sets of units that the model expects to be alike, if it has such sets."""
        person = distinct_by(self.model.observed.units, [self.study.data.person])[1]
        for labels in (self.model.frequency.rows, person):
            distinct, cell = np.unique(labels, return_inverse=True)
            if 1 < len(distinct) <= len(cell) / 2:
                return cell
        return None

    def _statistics(self, data: Observed) -> dict[str, Any]:
        n, filled = data.n, np.flatnonzero(data.n)
        log_n, log_total = np.log(n[filled]), np.log(data.total[filled])
        totals = _quantiles(np.sort(data.total[filled]))
        found: dict[str, Any] = {
            "share of empty units": 1 - len(filled) / len(n),
            "mean total": data.total.mean(),
            "SD of totals": data.total.std(),
            SPREAD: log_total.std(),
            "totals": totals,
            "by condition": self.conditions.means(data.total),
        }
        found |= {f"{name} of totals above 0": totals[at] for name, at in QUARTILES.items()}
        if not self.model.frequency.spec.family:
            return found
        log_mean, tally = log_total - log_n, np.bincount(n, minlength=self.edges[-1] + 1)
        found |= {"mean count": n.mean(), "SD of counts": n.std()}
        found["counts"] = np.add.reduceat(tally, self.edges) / len(n)
        if self.cell is not None:
            explained = np.bincount(self.cell, n) ** 2 @ (1 / np.bincount(self.cell))
            found[WITHIN] = np.sqrt(max(n @ n - explained, 0) / (len(n) - self.cell.max() - 1))
        if self.model.observed.magnitudes is not None and data.magnitudes is not None:
            ordered = np.sort(data.magnitudes)
            found["magnitudes"] = _quantiles(ordered)
            found[TAIL] = ordered[-max(len(ordered) // 100, 1) :].mean()
        found[LINK] = _correlation(log_n, log_mean)
        # An empty bin borrows a trace of the overall mean, so as to have a value.
        at, size = np.searchsorted(self.link_edges[1:], n[filled], "right"), len(self.link_edges)
        sums = np.bincount(at, log_mean, size) + 1e-6 * log_mean.mean()
        found["by count"] = np.exp(sums / (np.bincount(at, minlength=size) + 1e-6))
        distances = self._distances(data)
        found["extremes"] = np.r_[distances.max(axis=1), -distances.min(axis=1)]
        return found

    def _distances(self, data: Observed) -> np.ndarray:
        """How far each unit's count and mean magnitude are from the rest, given predictions."""
        filled = np.flatnonzero(data.n)
        if len(filled) < FEWEST_MEMBERS:
            return np.zeros((2, len(filled)))
        count = np.log(data.n[filled] / self.predicted.count[filled])
        total = np.log(data.total[filled] / self.predicted.total[filled])
        return distance_from_others(np.array([count, total - count]))

    def details(self) -> dict[str, Any]:
        axes = {"count_edges": self.edges, "link_edges": self.link_edges}
        return self.bands | axes | {"probabilities": PROBABILITIES}

    def table(self, name: str, title: str, folded: bool) -> Listing:
        columns = {n: (s, self.drawn[n]) for n, s in self.seen.items() if np.ndim(s) == 0}
        for at, label in enumerate(self.conditions.labels):
            pair = self.seen["by condition"][at], self.drawn["by condition"][:, at]
            columns[f"mean total, {label}"] = pair
        rows = [
            (
                statistic[0].upper() + statistic[1:],
                *(float(x) for x in (seen, *np.quantile(drawn, [0.5, 0.025, 0.975]))),
                round(float(np.mean(drawn > seen) + np.mean(drawn == seen) / 2), 2),
            )
            for statistic, (seen, drawn) in columns.items()
            if np.ptp(drawn) or seen != drawn[0]
        ]
        headings = ["Statistic", "Observed", "Predicted", "2.5%", "97.5%", "Share above"]
        caption = f"{title}: the data against data sets simulated from the fit."
        return Listing(
            f"checks_{name}", "fit", caption, pd.DataFrame(rows, columns=headings), folded
        )

    def _misfit(self, name: str, share: float = 0, amount: float = 0) -> str | None:
        """It matters beyond that share of the observed value, plus that amount."""
        if name not in self.seen:
            return None
        seen, median = self.seen[name], self.bands[name]["median"]
        if not is_misfit(seen, self.drawn[name], share * abs(seen) + amount):
            return None
        return f"The {name} is {number(seen)}, and the model predicts {number(median)}."

    def _is_above(self, name: str) -> bool:
        return bool(self.seen[name] > self.bands[name]["median"])

    def warnings(self) -> list[str]:
        return [*self._of_counts(), *self._of_magnitudes(), *self._of_totals(), *self._of_units()]

    def _of_counts(self) -> Iterator[str]:
        is_auto = self.study.frequency.family == "auto"
        other = "" if is_auto else "Leave frequency.family at auto, or "
        for name in (WITHIN, "SD of counts"):
            if found := self._misfit(name, 0.1):
                how = "over-dispersed: they vary more"
                if not self._is_above(name):
                    how = "under-dispersed: they vary less"
                advice = f"{other}add the predictor or group term that frequency.formula lacks."
                yield f"{found} The counts are {how} than the model allows. {_opened(advice)}"
                break
        if found := self._misfit("share of empty units", amount=0.02):
            advice = f"{other}set frequency.hurdle: true."
            if self.model.frequency.spec.hurdle:
                advice = "Add the predictor or group term that frequency.hurdle lacks."
            yield f"{found} {_opened(advice)}"

    def _of_magnitudes(self) -> Iterator[str]:
        family = self.model.magnitude.spec.family
        if found := self._misfit(TAIL, 0.25):
            how, others = "lighter", "gamma" if family != "gamma" else None
            if self._is_above(TAIL):
                how, others = "heavier", "lognormal" if family != "lognormal" else None
            advice = f"Add {others} to magnitude.family to compare" if others else "Check the data"
            if others in self.study.magnitude.family:
                advice = f"Compare with the {others} fit"
            yield (
                f"{found} The magnitudes have a {how} tail than the model allows, so its intervals "
                f"may mislead. {advice}, or give magnitude.dispersion a formula."
            )
        if found := self._misfit(LINK, amount=0.15):
            advice = "Look for a predictor of both that the formulas lack"
            advice = advice if self.study.dependence else "Set dependence: true"
            yield f"{found} The interval of a total effect rests on this link. {advice}."

    def _of_totals(self) -> Iterator[str]:
        seen, drawn = self.seen["by condition"], self.drawn["by condition"].T
        missed = [at for at, x in enumerate(seen) if is_misfit(x, drawn[at], 0.15 * x)]
        if found := self._misfit("mean total", 0.05):
            yield (
                f"{found} The model misses the mean, as happens with a heavy tail. A gamma with "
                "magnitude.unit_effect: false keeps it, and so does the direct model."
            )
        elif missed:
            yield (
                f"With {self.conditions.labels[missed[0]]}, the mean total is "
                f"{number(seen[missed[0]])}, and the model predicts "
                f"{number(np.median(drawn[missed[0]]))}. Put that predictor in both formulas, or "
                "add an interaction or a transform, and compare with the direct model."
            )
        if found := self._misfit(SPREAD, 0.15):
            yield (
                f"{found} Their logs vary {'more' if self._is_above(SPREAD) else 'less'} than the "
                "model allows, so check the total effects against the direct model's."
            )

    def _of_units(self) -> Iterator[str]:
        """A unit further out than any unit of any simulated data set, and by a margin."""
        seen, observed = self.seen["extremes"], self.model.observed
        excess = seen / np.maximum(1.15 * self.drawn["extremes"].max(axis=0), 4)
        if excess.max() <= 1:
            return
        is_low, part = divmod(int(excess.argmax()), 2)
        distances = self._distances(observed)[part] * (-1 if is_low else 1)
        unit = observed.units.iloc[np.flatnonzero(observed.n)[distances.argmax()]]
        name = ", ".join(f"{column} {unit[column]}" for column in self.study.data.unit)
        yield (
            f"One unit stands apart: {name} has a {('count', 'mean magnitude')[part]} "
            f"{distances.max():.1f} SDs {'below' if is_low else 'above'} the others, on a log "
            "scale and given its predictors. Check its records. If they are faulty, drop them "
            "under data.exclude; if not, report the results both ways."
        )


def _opened(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def exposure_warning(model: SumsModel, values: np.ndarray) -> list[str]:
    """Whether what the model leaves unexplained in the magnitudes follows the exposure."""
    observed, magnitude = model.observed, model.magnitude
    if not observed.exposure or observed.exposure in magnitude.spec.formula.fixed_columns:
        return []
    log_exposure = observed.log_exposure(observed.units)[magnitude.units]
    if len(log_exposure) < 10 or not np.ptp(log_exposure):
        return []
    location = magnitude.location(model.hierarchy.predictor(values))
    residual = np.log(magnitude.total / magnitude.n) - location
    r = _correlation(log_exposure, residual)
    slope, freedom = r * residual.std() / log_exposure.std(), len(residual) - 2
    if 2 * stdtr(freedom, -abs(r) * np.sqrt(freedom / (1 - r**2))) > 0.005 or abs(slope) < 0.02:
        return []
    return [
        f"Magnitudes change with exposure: doubling {observed.exposure} goes with events that are "
        f"typically {2**slope:.2f} times as large, which the model leaves out. To allow for "
        f"it, add '+ log({in_formula(observed.exposure)})' to magnitude.formula."
    ]
