"""A sums model: frequency and magnitude on one hierarchy."""

from typing import Any

import numpy as np

from stopsum.core.coordinates import Information, selector
from stopsum.core.hierarchy import DefaultPrior, Hierarchy, Part
from stopsum.core.priors import Chosen, build_prior
from stopsum.sums.data import Observed
from stopsum.sums.frequency import Frequency, FrequencySpec
from stopsum.sums.magnitude import NO_MAGNITUDES, Magnitude, MagnitudeSpec


class CountModel:
    """The counts alone, for choosing their family."""

    program = "sums"
    n_latent = 0

    def __init__(
        self,
        observed: Observed,
        frequency: FrequencySpec,
        coding: str = "treatment",
        priors: Chosen | None = None,
        correlated: bool = True,
        more_parts: tuple[Part, ...] = (),
    ) -> None:
        self.observed = observed
        self.hierarchy = Hierarchy([*frequency.parts(observed), *more_parts], coding, correlated)
        self.prior = build_prior(self.hierarchy, priors)
        self.frequency = Frequency(frequency, observed, self.hierarchy)

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        return self.frequency.stan_data(predictor) | NO_MAGNITUDES

    def information(self, predictor: np.ndarray) -> Information:
        return self.frequency.information(predictor)


class SumsModel(CountModel):
    def __init__(
        self, observed: Observed, frequency: FrequencySpec, magnitude: MagnitudeSpec, **options: Any
    ) -> None:
        super().__init__(
            observed, frequency, more_parts=self._parts(observed, magnitude), **options
        )
        self.magnitude = Magnitude(magnitude, observed, self.hierarchy, self.frequency)
        if magnitude.by_event(observed):
            self.program = "sums_events"

    def _parts(self, observed: Observed, magnitude: MagnitudeSpec) -> tuple[Part, ...]:
        return tuple(magnitude.parts(observed))

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        return self.frequency.stan_data(predictor) | self.magnitude.stan_data(predictor)

    def information(self, predictor: np.ndarray) -> Information:
        return self.frequency.information(predictor) + self.magnitude.information(predictor)


class PublishedModel(SumsModel):
    """Smithson and Shou's GG or LN model, which also scores the totals."""

    program = "sums_published"

    def __init__(self, *specs: Any, three_level: bool, **options: Any) -> None:
        super().__init__(*specs, **options)
        self.three_level = three_level
        self.n_latent = len(self.observed.n)

    def _parts(self, observed: Observed, magnitude: MagnitudeSpec) -> tuple[Part, ...]:
        parts = super()._parts(observed, magnitude)
        if magnitude.family != "lognormal":
            return parts
        prior = DefaultPrior(np.log(0.25), 1.25)
        return *parts, Part(
            "total_sd", prior=prior, owner="total", label="log(sd)", is_log_scale=True
        )

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        return self.magnitude.stan_data(predictor) | {
            "rate_row": self.frequency.rows + 1,
            "count_dispersion_row": self.frequency.dispersion_row + 1,
            "total_sd_row": self.hierarchy.row_or_zero("total_sd") + 1,
            "three_level": int(self.three_level),
        }

    def information(self, predictor: np.ndarray) -> Information:
        row = np.r_[self.hierarchy.row_or_zero("total_sd")]
        of_totals = (selector(row, self.hierarchy.n_rows), np.r_[self.n_latent])
        return [*super().information(predictor), of_totals]
