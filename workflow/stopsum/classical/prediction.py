"""Totals of new units, from a joint fit: each unit's own, and the sum of them all.

Dependence, unit effects and the posterior all mix the distribution of equation 1, so it is
simulated. The chance of no event and the mean are computed for each draw, and are not counted.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stopsum.classical.noise import draw_noise_sums
from stopsum.core.design import distinct_by, is_factor
from stopsum.core.posterior import Posterior
from stopsum.core.wording import tails
from stopsum.errors import StopsumError
from stopsum.sums.count_families import draw_positive_counts
from stopsum.sums.effects import Expected
from stopsum.sums.model import SumsModel

DRAWS = 1000
MOST_REPEATS, FEWEST_REPEATS = 40, 2  # simulated totals a draw
WORK = 3e7  # random numbers to aim for
MOST_WORK = 3e9
CELLS_AT_ONCE = 1_000_000
BY_ROW = ("occurrence", "frequency", "magnitude", "dispersion", "unit_sd")


def why_not(model: SumsModel) -> str | None:
    if model.observed.has_event_columns:
        return "a new unit's event-level predictors are not known before its events"
    if model.frequency.spec.previous is not None:
        return "with autocorrelated counts, a unit depends on the one before it"
    if model.magnitude.spec.lagged:
        return "autocorrelated magnitudes are not independent events"
    return None


def conditions(model: SumsModel, most: int = 24) -> pd.DataFrame:
    """The commonest combinations of factors, with numbers at their means and an exposure of 1."""
    units, formulas = model.observed.units, [p.formula for p in model.hierarchy.parts.values()]
    columns = list(dict.fromkeys(column for formula in formulas for column in formula.predictors))
    factors = [column for column in columns if is_factor(units[column])]
    first, cell = distinct_by(units, factors)
    commonest = np.sort(np.argsort(-np.bincount(cell), kind="stable")[:most])
    frame = units[factors].iloc[first[commonest]].reset_index(drop=True)
    numbers = {column: units[column].mean() for column in columns if column not in factors}
    return frame.assign(**numbers | dict.fromkeys(filter(None, [model.observed.exposure]), 1.0))


class _ExpectedAt(Expected):
    """Expected values at given linear predictors, which may hold group effects."""

    predictors: dict[str, np.ndarray]

    def linear(self, part: str, frame: pd.DataFrame) -> np.ndarray:
        return self.predictors[part] if part in self.predictors else self.number(part)


@dataclass(frozen=True)
class _Units:
    """Arrays are draws by rows."""

    predictors: dict[str, np.ndarray]
    log_mean: np.ndarray
    chance: np.ndarray  # of any event
    count: np.ndarray  # expected, given any
    mean: np.ndarray


class Predictor:
    """A group member that the fit has seen keeps its own effects, and any other gets new ones."""

    def __init__(self, model: SumsModel, values: np.ndarray, roots: list[np.ndarray]) -> None:
        """For each draw: the coefficients and group effects, and each block's Cholesky factor."""
        self.model, self.hierarchy, self.values, self.roots = model, model.hierarchy, values, roots
        self.expected = _ExpectedAt(model, values[:, : self.hierarchy.n_coefficients])

    @classmethod
    def of(cls, model: SumsModel, posterior: Posterior) -> "Predictor":
        at = posterior.spaced(DRAWS)
        covariances = model.hierarchy.covariances(posterior.sds[at], posterior.correlations[at])
        return cls(model, posterior.values(DRAWS), list(map(np.linalg.cholesky, covariances)))

    def _some(self, draws: slice) -> "Predictor":
        return Predictor(self.model, self.values[draws], [root[draws] for root in self.roots])

    def _distinct(self, frame: pd.DataFrame, own_members: bool) -> tuple[pd.DataFrame, np.ndarray]:
        """Where a grouping column is absent, rows get new members: one each, or one for all."""
        absent = {c for block in self.hierarchy.blocks for c in block.grouping if c not in frame}
        if absent:
            # No id that was read from a file starts with a space.
            ids = [f" {row * own_members}" for row in range(len(frame))]
            frame = frame.assign(**dict.fromkeys(absent, pd.Categorical(ids)))
        first, which = distinct_by(frame, list(frame.columns))
        return frame.iloc[first], which

    def _units(self, frame: pd.DataFrame, repeats: int, rng: np.random.Generator | None) -> _Units:
        """The rows `repeats` times over. New members' effects are drawn each time, or are zero."""
        predictors: dict[str, np.ndarray] = {
            part: np.tile((self.hierarchy.matrix_for(part, frame) @ self.values.T).T, repeats)
            for part in BY_ROW
            if part in self.hierarchy.parts
        }
        for block, root in zip(self.hierarchy.blocks, self.roots, strict=True):
            if rng is None or not (is_new := block.level_of(frame) < 0).any():
                continue
            first, member = distinct_by(frame, block.grouping)
            noise = rng.standard_normal((len(root), repeats * len(first), len(block.terms)))
            effects: np.ndarray = (noise @ root.mT).reshape(len(root), repeats, len(first), -1)
            effects = effects[:, :, member]
            for part, design in block.designs.items():
                own = [at for at, term in enumerate(block.terms) if term[0] == part]
                columns: np.ndarray = design.matrix(frame) * is_new[:, None]
                shift = (effects[..., own] * columns).sum(axis=-1)
                predictors[part] += shift.reshape(len(root), -1)
        rows = frame.iloc[np.tile(np.arange(len(frame)), repeats)]
        self.expected.predictors = predictors
        log_chance, log_count, log_total = self.expected.by_row(rows)
        log_mean = predictors["frequency"] + self.model.observed.log_exposure(rows)
        chance = np.exp(np.minimum(log_chance, 0))
        mean = chance * np.exp(log_total)
        return _Units(predictors, log_mean, chance, np.exp(log_count), mean)

    def _positive_totals(
        self, units: _Units, draw: int, rows: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        def value(part: str, absent: float = 0.0) -> np.ndarray:
            if part in units.predictors:
                return units.predictors[part][draw, rows]
            at = self.hierarchy.coefficients.get(part)
            return np.asarray(absent if at is None else self.values[draw, at.start])

        if not len(rows):
            return np.empty(0)
        family, log_mean = self.model.frequency.family, units.log_mean[draw, rows]
        n = draw_positive_counts(family, log_mean, float(value("count_dispersion")), rng)
        gap = np.log(n) - np.logaddexp(0, log_mean)
        location = value("magnitude") + value("kappa") * gap
        unit_sd = np.exp(value("unit_sd", -np.inf))
        scale = np.exp(location + unit_sd * rng.standard_normal(len(n)))
        spread = np.exp(value("dispersion"))
        return scale * draw_noise_sums(self.model.magnitude.spec.family, n, spread, rng)

    def _repeats(self, rows: pd.DataFrame, copies: np.ndarray | None) -> int:
        """As many as are affordable. A sum draws only those of its `copies` that have events."""
        typical = self._some(slice(1))._units(rows, 1, None)
        cost = 1 + typical.count[0] / 10 * (self.model.magnitude.spec.family == "lognormal")
        work = cost.sum() if copies is None else len(rows) + cost @ (copies * typical.chance[0])
        if (work := work * len(self.values)) * FEWEST_REPEATS > MOST_WORK:
            raise StopsumError(
                "prediction: there are too many distinct rows, or events, to simulate. Round the "
                "numeric columns, so that more rows are alike, or split the file."
            )
        return int(np.clip(WORK / work, FEWEST_REPEATS, MOST_REPEATS))

    def each(self, frame: pd.DataFrame, asked: "Asked", rng: np.random.Generator) -> pd.DataFrame:
        """The total of each row."""
        rows, which = self._distinct(frame, own_members=False)
        repeats, draws, found = self._repeats(rows, None), len(self.values), []
        for piece in _pieces(len(rows), draws * repeats):
            units = self._units(rows.iloc[piece], repeats, rng)
            every = np.arange(units.mean.shape[1])
            totals = np.array([self._positive_totals(units, d, every, rng) for d in range(draws)])
            by_row = [a.reshape(draws * repeats, -1).T for a in (totals, units.chance, units.mean)]
            typical = self._units(rows.iloc[piece], 1, None).mean.T
            found += [
                asked.summary(totals, chance, 1 - chance.mean(), means.mean(), expected)
                for totals, chance, means, expected in zip(*by_row, typical, strict=True)
            ]
        return pd.DataFrame(found).iloc[which].reset_index(drop=True)

    def summed(self, frame: pd.DataFrame, asked: "Asked", rng: np.random.Generator) -> pd.DataFrame:
        """The total of all rows, which share each draw's parameters and their members' effects."""
        rows, which = self._distinct(frame, own_members=True)
        copies = np.bincount(which)
        repeats, totals, zeros, means, expected = self._repeats(rows, copies), [], [], [], []
        tiled = np.tile(copies, repeats)
        for piece in _pieces(len(self.values), len(tiled)):
            some = self._some(piece)
            units = some._units(rows, repeats, rng)
            for draw, chance in enumerate(units.chance):
                filled = np.arange(len(tiled)).repeat(rng.binomial(tiled, chance))
                each = some._positive_totals(units, draw, filled, rng)
                totals.append(np.bincount(filled // len(rows), each, repeats))
            zeros.append(((1 - units.chance) ** tiled).reshape(-1, len(rows)).prod(axis=1))
            means.append(units.mean @ tiled / repeats)
            expected.append(some._units(rows, 1, None).mean @ copies)
        sums, zero, mean = np.hstack(totals), np.hstack(zeros).mean(), np.hstack(means).mean()
        return pd.DataFrame([asked.summary(sums, 1 + 0 * sums, zero, mean, np.hstack(expected))])


def _pieces(count: int, width: int) -> list[slice]:
    size = max(CELLS_AT_ONCE // width, 1)
    return [slice(start, start + size) for start in range(0, count, size)]


@dataclass(frozen=True)
class Asked:
    quantiles: list[float]
    interval: float

    def summary(
        self, totals: np.ndarray, chance: np.ndarray, zero: float, mean: float, expected: np.ndarray
    ) -> dict[str, float]:
        """Each simulated total occurs with its `chance`, and is otherwise zero."""
        lower, upper = np.quantile(expected, tails(self.interval))
        found = {"p_zero": zero, "total_mean": mean}
        order = np.argsort(totals)[::-1]
        totals, chance = np.r_[totals[order], 0], chance[order] / len(order)
        beyond, weight_squares = chance.cumsum(), (chance**2).cumsum()
        for p in self.quantiles:
            at = np.searchsorted(beyond, 1 - p)
            # The quantiles one standard error of the probability either side.
            variance = weight_squares[min(at, len(order) - 1)] - (1 - p) ** 2 / len(order)
            error = np.sqrt(max(variance, 0)) * np.array([-1, 1])
            high, low = totals[np.searchsorted(beyond, 1 - p + error)]
            found |= {f"total_q{p:g}": totals[at], f"total_q{p:g}_mcse": (high - low) / 2}
        tail = totals[at] + chance[:at] @ (totals[:at] - totals[at]) / (1 - p)
        found["tail_mean"] = tail if totals[at] else mean / (1 - p)
        return found | {
            "expected": expected.mean(),
            "expected_lower": lower,
            "expected_upper": upper,
        }
