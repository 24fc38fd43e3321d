"""The model: evidence is normal(0, 1) for noise and normal(d, sigma) for a signal.

An answer says between which thresholds the evidence fell. One threshold is the criterion C,
measured from the noise mean, and positive gaps lead from it to the others. Yes/no data have
C alone, so that with sigma at 1, P("signal") = Phi(d - C).
"""

import copy
import functools
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from stopsum.core.coordinates import Information, selector
from stopsum.core.design import distinct_by, distinct_rows
from stopsum.core.formula import Formula
from stopsum.core.hierarchy import DefaultPrior, Hierarchy, Part
from stopsum.core.priors import Prior, build_prior
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.probit import log_between, log_phi, log_probabilities, padded
from stopsum.sdt.schema import SdtStudy
from stopsum.sdt.tables import answer_codes, signal_rows

SENSITIVITY_PRIOR = DefaultPrior(1.0, 2.5)
CRITERION_PRIOR = DefaultPrior(0.5, 2.0)
LOG_RATIO_PRIOR = DefaultPrior(0.0, 0.5, 0.5, 0.5)
SCALE_SPAN = 2.5  # noise SDs that a rating scale is expected to cover

# From a part's name to its value in each of some cells. A part that the model lacks is zero.
Values = dict[str, np.ndarray]


class SdtModel:
    program = "sdt"
    n_latent = 0

    def __init__(
        self, study: SdtStudy, counts: pd.DataFrame, formulas: dict[str, Formula] | None = None
    ) -> None:
        response, formulas = study.data.answered, formulas or formulas_of(study)
        columns = [column for column in counts if column not in (response.column, "n")]
        first, cell = distinct_by(counts, columns)
        self.cells = counts[columns].iloc[first].reset_index(drop=True)
        self.answers = response.scale or ["noise", "signal"]
        self.first_signal = response.first_signal
        self.counts = np.zeros((len(first), len(self.answers)), int)  # cells x answers
        np.add.at(self.counts, (cell, answer_codes(study, counts)), counts["n"].to_numpy(int))

        self.signals = signal_rows(study, self.cells)
        parts = [
            Part("sensitivity", self.signals, formulas["sensitivity"], SENSITIVITY_PRIOR),
            Part("criterion", self.cells, formulas["criterion"], CRITERION_PRIOR),
        ]
        # A gap is the width of one inner rating.
        self.gaps = [f"gap[{answer}]" for answer in self.answers[1:-1]]
        gap_prior = DefaultPrior(np.log(SCALE_SPAN / (len(self.answers) - 1)), 1.0, 0.5, 1.0)
        parts += [
            Part(g, self.cells, formulas["thresholds"], gap_prior, None, "thresholds", f"log({g})")
            for g in self.gaps
        ]
        if "variance" in formulas:
            ratio = Part("variance", self.signals, formulas["variance"], LOG_RATIO_PRIOR)
            parts.append(replace(ratio, label="log(sd_ratio)"))
        self.hierarchy = hierarchy = Hierarchy(parts, study.coding)
        self.prior = self._prior(study)

        self.rows = {name: np.full(len(first), hierarchy.zero_row) for name in hierarchy.parts}
        for part in parts:
            self.rows[part.name][part.frame.index] = hierarchy.row_of[part.name]
        # thresholds = C + gaps @ steps
        gap, threshold = np.indices((len(self.gaps), len(self.answers) - 1))
        self.steps = (gap < threshold) * 1.0 - (gap < self.first_signal - 1)

    def _prior(self, study: SdtStudy) -> Prior:
        if study.priors != "tutorial":
            # PMwG's Gibbs step needs Huang and Wand's prior, and a study's fits share one model.
            prior = build_prior(self.hierarchy, study.priors)
            return replace(prior, huang_wand="pmwg" in study.fits)
        size = self.hierarchy.n_coefficients
        standard = {"combination": np.eye(size), "location": np.zeros(size), "scale": np.ones(size)}
        return replace(build_prior(self.hierarchy), huang_wand=True, **standard)

    @property
    def trials(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @property
    def is_unequal(self) -> bool:
        return "variance" in self.rows

    @property
    def is_plain(self) -> bool:
        """Yes/no answers with equal variance."""
        return not (self.gaps or self.is_unequal)

    def with_counts(self, counts: np.ndarray) -> Self:
        """The same design and priors, with other answers."""
        changed = copy.copy(self)
        changed.counts = counts
        return changed

    def values(self, predictor: np.ndarray, cells: Any = slice(None)) -> Values:
        """For one predictor or for draws of it."""
        return {name: predictor[..., rows[cells]] for name, rows in self.rows.items()}

    def thresholds(self, values: Values) -> np.ndarray:
        """From the noise mean, along a new last dimension."""
        criterion = values["criterion"][..., None]
        if not self.gaps:
            return criterion
        return criterion + np.exp(np.stack([values[g] for g in self.gaps], axis=-1)) @ self.steps

    def standardised(self, values: Values, points: np.ndarray | None = None) -> np.ndarray:
        """The thresholds, or other points, in SDs from the mean of each cell's evidence."""
        points = self.thresholds(values) if points is None else points
        centred = points - values["sensitivity"][..., None]
        return centred * np.exp(-values["variance"])[..., None] if self.is_unequal else centred

    def probabilities(self, predictor: np.ndarray) -> np.ndarray:
        """Cells x answers."""
        return np.diff(padded(ndtr(self.standardised(self.values(predictor))), 0, 1)).clip(0)

    def log_probability(self, values: Values, answer: np.ndarray) -> np.ndarray:
        """Of one answer in each cell."""
        cuts = self.standardised(values)
        if not self.gaps:
            return log_phi((1 - 2 * answer) * cuts[..., 0])
        edges, at = padded(cuts), np.broadcast_to(answer, cuts.shape[:-1])[..., None]
        return log_between(*(np.take_along_axis(edges, at + i, -1)[..., 0] for i in (0, 1)))

    def log_likelihood(self, predictor: np.ndarray) -> np.ndarray:
        """Of all the trials, for one predictor or for draws of it."""
        cell, answer = np.nonzero(self.counts)
        return (
            self.log_probability(self.values(predictor, cell), answer) @ self.counts[cell, answer]
        )

    def simulate(self, predictor: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """New counts of cells x answers."""
        return rng.multinomial(self.trials, self.probabilities(predictor))

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        cell, answer = np.nonzero(self.counts)
        last = len(self.answers) - 1
        sigma_rows = self.rows.get("variance", np.full(len(self.cells), self.hierarchy.zero_row))
        keys = [sigma_rows[cell], *(self.rows[gap][cell] for gap in self.gaps), answer]
        first, band = distinct_rows(keys, len(cell))
        first = first[:0] if self.is_plain else first
        below = self.steps[:, np.maximum(answer[first] - 1, 0)]
        above = self.steps[:, np.minimum(answer[first], last - 1)]
        is_end = (answer == 0) | (answer == last)
        data = {
            "n_bands": len(first),
            "n_gaps": len(self.gaps),
            "log_sigma_row": keys[0][first] + 1,
            "log_gap_row": [rows[first] + 1 for rows in keys[1:-1]],
            "shift_weight": (above + below) / 2,
            "half_weight": (above - below) / 2,
            "direction": np.where(answer[is_end] == 0, -1, 1),
        }
        for kind, kept in (("end", is_end), ("inner", ~is_end)):
            data |= {
                f"n_{kind}s": kept.sum(),
                f"{kind}_sensitivity_row": self.rows["sensitivity"][cell[kept]] + 1,
                f"{kind}_criterion_row": self.rows["criterion"][cell[kept]] + 1,
                f"{kind}_band": band[kept] + 1,
                f"{kind}_trials": self.counts[cell[kept], answer[kept]],
            }
        return data

    def slopes(self, values: Values) -> Values:
        """Of each cell's standardised thresholds, in each part's value."""
        cuts = self.standardised(values)
        unit = np.ones_like(cuts) * np.exp(-values.get("variance", np.zeros(1)))[:, None]
        slopes = {"sensitivity": -unit, "criterion": unit}
        for gap, step in zip(self.gaps, self.steps, strict=True):
            slopes[gap] = unit * np.exp(values[gap])[:, None] * step
        return slopes | ({"variance": -cuts} if self.is_unequal else {})

    def mapped(self, loadings: Values) -> sparse.csr_array:
        """From the predictor's rows to each cell's weighted sum of its parts."""
        size = self.hierarchy.n_rows
        pieces = (selector(self.rows[name], size, loading) for name, loading in loadings.items())
        return functools.reduce(lambda total, piece: total + piece, pieces)

    def information(self, predictor: np.ndarray) -> Information:
        """Fisher's: the expected outer product of the score, as a sum over the answers."""
        values = self.values(predictor)
        cuts = self.standardised(values).clip(-7, 7)
        density, mass = np.exp(-(cuts**2) / 2) / np.sqrt(2 * np.pi), np.exp(log_probabilities(cuts))
        weights = self.trials[:, None] / np.maximum(mass, 1e-13)
        slopes = {n: np.diff(padded(s * density, 0, 0)) for n, s in self.slopes(values).items()}
        if not self.gaps:  # the two answers' slopes differ in sign only
            weights = weights.sum(axis=1, keepdims=True)
        return [
            (self.mapped({name: slope[:, answer] for name, slope in slopes.items()}), weight)
            for answer, weight in enumerate(weights.T)
        ]
