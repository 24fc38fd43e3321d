"""A sums study's data as the models see it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from stopsum.core.prepared import Prepared
from stopsum.sums.formulas import formulas_of
from stopsum.sums.schema import SumsStudy


@dataclass(frozen=True)
class Observed:
    units: pd.DataFrame  # with the columns n and total
    magnitudes: np.ndarray | None  # unit by unit; None where only totals are known
    event_columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # those not in `units`
    exposure: str | None = None

    @classmethod
    def of(cls, study: SumsStudy, prepared: Prepared) -> Self:
        long, data = prepared.long, study.data
        own = [c for c in formulas_of(study)["magnitude"].columns if c not in prepared.counts]
        magnitudes = long[data.magnitude].to_numpy(float) if data.magnitude else None
        return cls(prepared.counts, magnitudes, long[own], data.exposure)

    @cached_property
    def n(self) -> np.ndarray:
        return self.units["n"].to_numpy(int)

    @cached_property
    def total(self) -> np.ndarray:
        return self.units["total"].to_numpy(float)

    @cached_property
    def unit_of(self) -> np.ndarray:
        """Each event's unit."""
        return np.arange(len(self.n)).repeat(self.n)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each unit's first event."""
        return self.n.cumsum() - self.n

    @property
    def has_event_columns(self) -> bool:
        return len(self.event_columns.columns) > 0

    def log_exposure(self, frame: pd.DataFrame) -> np.ndarray:
        return np.log(frame[self.exposure].to_numpy()) if self.exposure else np.zeros(len(frame))

    def event_frame(self, unit: np.ndarray, event: np.ndarray) -> pd.DataFrame:
        """Rows that pair those units' predictors with those events' predictors."""
        frames = [self.units.iloc[unit], self.event_columns.iloc[event]]
        return pd.concat([frame.reset_index(drop=True) for frame in frames], axis="columns")

    def with_outcome(self, n: np.ndarray, magnitudes: np.ndarray, like: np.ndarray | None) -> Self:
        """The same design with other events, each of which takes the predictors of an old one."""
        total = np.bincount(np.arange(len(n)).repeat(n), magnitudes, len(n))
        columns = pd.DataFrame() if like is None else self.event_columns.iloc[like]
        return replace(
            self,
            units=self.units.assign(n=n, total=total),
            magnitudes=magnitudes,
            event_columns=columns.reset_index(drop=True),
        )
