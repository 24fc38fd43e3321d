"""The yes/no model: P("signal") = Phi(d - C), with d zero for noise and C from the noise mean."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr

from stopsum.core.coordinates import Information, selector
from stopsum.core.design import distinct_by
from stopsum.core.hierarchy import DefaultPrior, Hierarchy, Part
from stopsum.core.priors import Prior, build_prior
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.schema import SdtStudy
from stopsum.sdt.tables import signal_rows


class SdtModel:
    program = "sdt"
    n_latent = 0

    def __init__(self, study: SdtStudy, counts: pd.DataFrame) -> None:
        response, formulas = study.data.response, formulas_of(study)
        columns = [column for column in counts if column not in (response.column, "n")]
        first, cell = distinct_by(counts, columns)
        self.cells = counts[columns].iloc[first].reset_index(drop=True)
        self.trials = np.bincount(cell, counts["n"]).astype(int)
        said_signal = counts["n"] * counts[response.column].isin(response.signal)
        self.yes = np.bincount(cell, said_signal).astype(int)

        self.signals = signal_rows(study, self.cells)
        parts = [
            Part("sensitivity", self.signals, formulas["sensitivity"], DefaultPrior(1.0, 2.5)),
            Part("criterion", self.cells, formulas["criterion"], DefaultPrior(0.5, 2.0)),
        ]
        self.hierarchy = hierarchy = Hierarchy(parts, study.coding)
        self.prior = self._prior(study)
        self.sensitivity_rows = np.full(len(self.cells), hierarchy.zero_row)
        self.sensitivity_rows[self.signals.index] = hierarchy.row_of["sensitivity"]
        self.criterion_rows = hierarchy.row_of["criterion"]

    def _prior(self, study: SdtStudy) -> Prior:
        if study.priors != "tutorial":
            return build_prior(self.hierarchy, study.priors)
        size = self.hierarchy.n_coefficients
        standard = {"combination": np.eye(size), "location": np.zeros(size), "scale": np.ones(size)}
        return replace(build_prior(self.hierarchy), huang_wand=True, **standard)

    def evidence(self, predictor: np.ndarray) -> np.ndarray:
        """d - C in each cell, for one predictor or for draws of it."""
        return predictor[..., self.sensitivity_rows] - predictor[..., self.criterion_rows]

    def log_likelihood(self, predictor: np.ndarray) -> np.ndarray:
        """Of each cell's trials."""
        x = self.evidence(predictor)
        return self.yes * log_ndtr(x) + (self.trials - self.yes) * log_ndtr(-x)

    def simulate(self, predictor: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The number of "signal" responses in each cell."""
        return rng.binomial(self.trials, ndtr(self.evidence(predictor)))

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        trials = np.stack([self.yes, self.trials - self.yes])
        answer, cell = np.nonzero(trials)
        return {
            "n_cells": len(cell),
            "sensitivity_row": self.sensitivity_rows[cell] + 1,
            "criterion_row": self.criterion_rows[cell] + 1,
            "direction": 1 - 2 * answer,
            "trials": trials[answer, cell],
        }

    def information(self, predictor: np.ndarray) -> Information:
        x, size = self.evidence(predictor), self.hierarchy.n_rows
        fisher = np.exp(-(x**2) - log_ndtr(x) - log_ndtr(-x)) / (2 * np.pi)
        difference = selector(self.sensitivity_rows, size) - selector(self.criterion_rows, size)
        return [(difference, self.trials * fisher)]
