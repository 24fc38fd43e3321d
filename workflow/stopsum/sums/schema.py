"""The study file of a sums model."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from stopsum.classical.schema import Power, Prediction
from stopsum.core.schema import (
    Data,
    Distinct,
    FormulaSection,
    Names,
    OneOrMore,
    Priors,
    Section,
    Source,
    Study,
)

CountFamily = Literal["poisson", "negative_binomial", "poisson_lognormal", "com_poisson"]
MagnitudeFamily = Literal["gamma", "lognormal", "exponential", "inverse_gaussian"]


class SumsData(Data):
    events: Source | None = Field(default=None, description="One row an event")
    units: Source | None = Field(default=None, description="One row a unit, empty ones included")
    unit: Names = Field(description="The columns that identify one sum")
    participant: str | None = Field(default=None, description="By default the first of `unit`")
    magnitude: str | None = None
    exposure: str | None = None
    count: str | None = Field(default=None, description="With no events table: each unit's count")
    total: str | None = Field(default=None, description="With no events table: each unit's total")
    measure: str | None = Field(default=None, description="The magnitudes' unit, such as ms")

    @model_validator(mode="after")
    def _events_or_totals(self) -> Self:
        if isinstance(self, PlannedData):
            return self
        events, totals = (self.events, self.magnitude), (self.count, self.total)
        if not (all(events) and not any(totals)) and not (
            self.units and all(totals) and not any(events)
        ):
            raise ValueError("give events with magnitude, or else units with count and total")
        return self

    @property
    def person(self) -> str:
        return self.participant or self.unit[0]


class PlannedData(SumsData):
    """Stands for the data of a study that is yet to be run, whose empty units will be known."""

    units: Source | None = Source(path="planned")
    unit: Names = ["participant", "trial"]
    magnitude: str | None = "magnitude"

    @property
    def sources(self) -> dict[str, Source]:
        return {}


class Autocorrelation(Section):
    order: str = Field(description="A numeric column that puts the rows in order")


class Frequency(FormulaSection):
    family: Literal["auto"] | CountFamily = "auto"
    hurdle: str | None = Field(
        default=None, description="A formula for whether there is any event; or true, or false"
    )
    autocorrelation: Autocorrelation | None = None

    @property
    def wants_hurdle(self) -> bool | None:
        """None leaves it to `family: auto`."""
        if self.hurdle is None:
            return None if self.family == "auto" else False
        return self.hurdle.casefold() not in ("false", "no")

    @property
    def hurdle_formula(self) -> str:
        if self.hurdle is None or self.hurdle.casefold() in ("true", "yes", "false", "no"):
            return self.formula
        return self.hurdle


class Magnitude(FormulaSection):
    family: Annotated[list[MagnitudeFamily], Field(min_length=1), OneOrMore, Distinct] = ["gamma"]
    dispersion: str | None = Field(
        default=None, description="A formula for the spread within a unit"
    )
    unit_sd: str | None = Field(default=None, description="A formula for the SD between units")
    unit_effect: bool | None = Field(
        default=None, description="By default, wherever it is identified"
    )
    autocorrelation: Autocorrelation | None = None


CLASSICAL_KEYS = {"simulation", "prediction", "power"}


class SumsStudy(Study):
    NOT_FOR_DATA: ClassVar[set[str]] = Study.NOT_FOR_DATA | CLASSICAL_KEYS
    NOT_FOR_FIT: ClassVar[set[str]] = Study.NOT_FOR_FIT | CLASSICAL_KEYS
    model_config = ConfigDict(json_schema_extra=lambda schema: schema["required"].remove("data"))

    model: Literal["sums"]
    data: SumsData
    frequency: Frequency = Frequency()
    magnitude: Magnitude = Magnitude()
    dependence: bool = Field(
        default=True, description="Let count and magnitude depend on each other"
    )
    independent_units: bool = False
    variant: Annotated[list[Literal["joint", "published"]], Field(min_length=1), OneOrMore] = [
        "joint"
    ]
    priors: Priors = {}
    simulation: bool | None = Field(
        default=None,
        description="Run the simulation method; by default, on small two-level studies",
    )
    prediction: Prediction = Prediction()
    power: Power | None = Field(
        default=None, description="Power for a next study. With it, `data` may be left out"
    )

    @model_validator(mode="before")
    @classmethod
    def _planned(cls, value: Any) -> Any:
        if isinstance(value, dict) and "power" in value and "data" not in value:
            return value | {"data": PlannedData()}
        return value

    @property
    def is_planned(self) -> bool:
        """A power analysis from stated effects, with no data."""
        return isinstance(self.data, PlannedData)

    @property
    def fits(self) -> list[str]:
        variants = sorted(set(self.variant))
        return [f"{v}_{family}" for v in variants for family in self.magnitude.family] + ["direct"]
