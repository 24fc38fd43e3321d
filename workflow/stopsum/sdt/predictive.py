"""Observed against predicted answers: proportions in each condition, and ROCs."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from scipy.stats import norm

from stopsum.core.findings import REPLICATES, Listing, PriorCheck, band, is_misfit
from stopsum.core.posterior import Posterior
from stopsum.core.seeds import study_rng
from stopsum.sdt.conditions import Pairing, conditions, predictor_columns, summing
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

MATTERS = 0.02  # a difference in a proportion
ROC_DRAWS = 100
ROC_CELLS = 2000  # beyond which a curve averages over a sample of the cells
ROC_GRID = np.linspace(-3.2, 3.2, 41)  # z(false alarms)
BEYOND = np.array([0.2, 0.5, 0.9, 1.4, 2, 2.8, 3.8, 5, 7])  # the outer thresholds, in noise SDs


def at_least(counts: np.ndarray) -> np.ndarray:
    """The share of answers above each threshold."""
    return 1 - counts.cumsum(axis=-1)[..., :-1] / counts.sum(axis=-1, keepdims=True)


class Predictive:
    """Answers simulated for the study's own people and items, pooled as the data are."""

    def __init__(
        self, study: SdtStudy, model: SdtModel, posterior: Posterior, pairs: list[Pairing]
    ) -> None:
        self.model, self.posterior = model, posterior
        self.pairs = [pair for pair in pairs if len(pair.noise)]
        columns = [study.data.shown.column, *predictor_columns(study)]
        self.labels, condition = conditions(model.cells, columns)
        groups = [np.flatnonzero(condition == at) for at in range(len(self.labels))]
        groups += [cells for pair in self.pairs for cells in (pair.noise, pair.signal)]
        pool, rng = summing(groups, len(model.cells)), study_rng(study.seed, "predictive")
        self.observed = pool @ model.counts
        self.replicated = np.array(
            [
                pool @ model.simulate(model.hierarchy.predictor(draw), rng)
                for draw in posterior.values(REPLICATES)
            ]
        )

    def proportions(self) -> dict[str, Any]:
        """Conditions x answers."""
        own = slice(len(self.labels))
        trials = self.observed[own].sum(axis=1, keepdims=True)
        shares = band(self.observed[own] / trials, self.replicated[:, own] / trials)
        return {"conditions": self.labels, "answers": self.model.answers} | shares

    def descriptives(self) -> Listing:
        counts = self.observed[: len(self.labels)].astype(int)
        table = pd.DataFrame({"Condition": self.labels, "Trials": counts.sum(axis=1)})
        for answer, column in zip(self.model.answers, counts.T, strict=True):
            table[f"Rated {answer}" if self.model.gaps else f'Answered "{answer}"'] = column
        table['Share "signal"'] = at_least(counts)[:, self.model.first_signal - 1]
        return Listing("answers", "data", "The answers in each condition.", table)

    def misfits(self) -> list[str]:
        own = slice(len(self.labels))
        observed, replicated = at_least(self.observed[own]), at_least(self.replicated[:, own])
        gap = observed - replicated.mean(axis=0)
        distance = np.abs(gap) / np.maximum(replicated.std(axis=0), 1e-9)
        # Many proportions are tested, so the limit allows for their number.
        failed = [
            (row, cut)
            for row, cut in np.argwhere(distance > norm.isf(0.005 / distance.size))
            if is_misfit(observed[row, cut], replicated[:, row, cut], MATTERS)
        ]
        if not failed:
            return []
        worst = max(failed, key=lambda at: distance[at])
        what = f"rated {self.model.answers[worst[1] + 1]} or surer of a signal"
        advice = "Let sensitivity or the criterion depend on these factors or their interaction."
        if not self.model.is_unequal:
            advice += " If the ROC is asymmetric, write variance: unequal."
        return [
            f"The model misses the answers in {len({at[0] for at in failed})} of the "
            f"{len(self.labels)} conditions. For {self.labels[worst[0]]}, {observed[worst]:.1%} "
            f"were {what if self.model.gaps else 'answered "signal"'}, and it predicts "
            f"{observed[worst] - gap[worst]:.1%}. {advice}"
        ]

    def rocs(self) -> list[dict[str, Any]]:
        found = []
        for at, pair in enumerate(self.pairs):
            own = slice(len(self.labels) + 2 * at, len(self.labels) + 2 * at + 2)
            points = band(at_least(self.observed[own]), at_least(self.replicated[:, own]))
            curve = np.quantile(self._curves(pair), [0.025, 0.5, 0.975], axis=0)
            found.append({"label": pair.label, "points": points, "z": ROC_GRID, "curve": curve})
        return found

    def _curves(self, pair: Pairing) -> np.ndarray:
        """z(hits) on the grid, for each draw."""
        draws = self.posterior.values(ROC_DRAWS)
        noise, signal = (self._swept(cells, draws) for cells in (pair.noise, pair.signal))
        return np.array([np.interp(ROC_GRID, x, y) for x, y in zip(noise, signal, strict=True)])

    def _swept(self, cells: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """z of the pooled rate, as everyone's cut falls through their own thresholds.

        A pooled ROC is flatter than a typical person's, and this is the one that points lie on.
        """
        model = self.model
        if len(cells) > ROC_CELLS:
            cells = np.random.default_rng(0).choice(cells, ROC_CELLS, replace=False)
        rows = {part: model.hierarchy.matrix[own[cells]] for part, own in model.rows.items()}
        shares, rates = model.trials[cells] / model.trials[cells].sum(), []
        for draw in draws:
            values = {part: matrix @ draw for part, matrix in rows.items()}
            cuts = model.thresholds(values)
            swept = np.hstack([cuts[:, :1] - BEYOND[::-1], cuts, cuts[:, -1:] + BEYOND])[:, ::-1]
            rates.append(shares @ ndtr(-model.standardised(values, swept)))
        return ndtri(np.clip(rates, 1e-15, 1 - 1e-15))


def prior_check(model: SdtModel) -> PriorCheck:
    is_signal = model.cells.index.isin(model.signals.index)

    def statistics(counts: np.ndarray) -> dict[str, float]:
        pooled = np.stack([counts[is_signal].sum(axis=0), counts[~is_signal].sum(axis=0)])
        hits, false_alarms = at_least(pooled)[:, model.first_signal - 1]
        found = {"hit rate": hits, "false-alarm rate": false_alarms}
        if model.gaps:
            found["share of extreme ratings"] = pooled[:, [0, -1]].sum() / pooled.sum()
        return found

    def simulate(values: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
        # Huang and Wand's prior has tails that overflow a gap or an SD ratio.
        return statistics(model.simulate(model.hierarchy.predictor(values).clip(-200, 200), rng))

    return PriorCheck(statistics(model.counts), simulate)
