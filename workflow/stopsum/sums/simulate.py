"""The one simulator of sums: for predictions, example data, recovery and calibration."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from stopsum.core.truth import true_values
from stopsum.sums.build import build_model
from stopsum.sums.data import Observed
from stopsum.sums.magnitude_families import draw_noise
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import SumsStudy


class Simulator:
    """New counts, unit effects and magnitudes on a model's design."""

    def __init__(self, model: SumsModel) -> None:
        self.model = model
        # The model's own rows cover only the units that had events.
        by_unit = ["dispersion", "unit_sd"] + ["magnitude"] * (not model.observed.has_event_columns)
        self._matrices = {
            part: model.hierarchy.matrix_for(part, model.observed.units)
            for part in by_unit
            if part in model.hierarchy.parts
        }

    def __call__(self, values: np.ndarray, rng: np.random.Generator) -> Observed:
        """`values` are the coefficients and then the group effects."""
        hierarchy, observed = self.model.hierarchy, self.model.observed
        predictor = hierarchy.predictor(values)
        n, log_mean = self.model.frequency.simulate(predictor, rng)
        filled = np.flatnonzero(n)
        unit = filled.repeat(n[filled])
        by_unit = {part: matrix @ values for part, matrix in self._matrices.items()}

        gap = np.log(n[filled]) - np.logaddexp(0, log_mean[filled])
        shift = predictor[hierarchy.row_or_zero("kappa")] * gap
        if "unit_sd" in by_unit:
            shift += rng.normal(0, np.exp(by_unit["unit_sd"][filled]))
        like = None
        if observed.has_event_columns:
            # An event takes the predictors of one of its unit's, or of any if the unit had none.
            pool = np.where(observed.n, observed.n, observed.n.sum())[unit]
            like = np.where(observed.n, observed.starts, 0)[unit] + rng.integers(pool)
            location = hierarchy.matrix_for("magnitude", observed.event_frame(unit, like)) @ values
        else:
            location = by_unit["magnitude"][unit]
        spread = (
            np.exp(by_unit["dispersion"][unit]) if "dispersion" in by_unit else np.ones(len(unit))
        )
        residual = np.log(draw_noise(self.model.magnitude.spec.family, spread, rng))
        if self.model.magnitude.spec.lagged:
            rho, starts = np.tanh(predictor[hierarchy.row("magnitude_lag")]), n.cumsum() - n
            for position in range(1, n.max()):
                at = starts[n > position] + position
                residual[at] += rho * residual[at - 1]
        return observed.with_outcome(n, np.exp(location + shift.repeat(n[filled]) + residual), like)


def blank_model(
    study: SumsStudy, units: pd.DataFrame, event_columns: pd.DataFrame | None = None
) -> SumsModel:
    """The study's first model on a design with no outcomes yet.

    `event_columns` holds the same number of rows for each unit, to draw predictors from.
    """
    if event_columns is None:
        n, event_columns = 2 + np.arange(len(units)) % 2, pd.DataFrame()
    else:
        # The first unit gives up a row, since kappa is left out where all counts are equal.
        n = np.full(len(units), len(event_columns) // len(units))
        n[0], event_columns = n[0] - 1, event_columns.iloc[1:].reset_index(drop=True)
    units = units.assign(n=n, total=n.astype(float))
    observed = Observed(units, np.ones(n.sum()), event_columns, study.data.exposure)
    return build_model(study, observed, study.fits[0])


def invent(model: SumsModel, truth: Mapping[str, float], rng: np.random.Generator) -> Observed:
    """A study with new group members, from parameters named as in parameters.csv."""
    return Simulator(model)(true_values(model.hierarchy, truth, rng), rng)


def as_tables(study: SumsStudy, observed: Observed) -> dict[str, pd.DataFrame]:
    """The events and units tables that a researcher would have saved."""
    units = observed.units.drop(columns=["n", "total"])
    events = units.iloc[observed.unit_of].reset_index(drop=True)
    events = events[study.data.unit] if study.data.units else events
    events = events.join(observed.event_columns)
    if lag := study.magnitude.autocorrelation:
        events[lag.order] = np.arange(len(events)) - observed.starts[observed.unit_of] + 1
    events[study.data.magnitude] = observed.magnitudes
    return {"events": events, "units": units} if study.data.units else {"events": events}
