"""The study file of a signal detection model."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from stopsum.core.schema import (
    Data,
    Distinct,
    FormulaSection,
    Names,
    OneOrMore,
    Priors,
    Sampler,
    Section,
    Source,
    Study,
)
from stopsum.pmwg.settings import Settings, Stages

MAX_RATINGS = 21


class Stimulus(Section):
    column: str
    noise: Names = Field(description="Every other level is a signal")


class Response(Section):
    column: str
    signal: Names | None = Field(
        default=None, description='The answers that mean "signal"; by default half of a scale'
    )
    noise: Names | None = Field(
        default=None, description="Needed only if yes/no data have several other answers"
    )
    scale: Annotated[list[str], Field(min_length=3, max_length=MAX_RATINGS), Distinct] | None = (
        Field(default=None, description='Every rating, from surest "noise" to surest "signal"')
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        scale, signal = self.scale or [], set(self.signal or ())
        if not scale and not signal:
            raise ValueError("give signal (for yes/no answers) or scale (for ratings)")
        if both := signal & set(self.noise or ()):
            raise ValueError(f"'{min(both)}' is under both signal and noise")
        if not scale:
            return self
        if self.noise:
            raise ValueError('remove noise: the ratings that are not under signal mean "noise"')
        if not signal and len(scale) % 2:
            raise ValueError('a scale with a middle needs signal: the ratings that mean "signal"')
        if signal and (signal != set(scale[-len(signal) :]) or len(signal) == len(scale)):
            raise ValueError(
                'signal must be the last ratings of scale, which runs from surest "noise" to '
                'surest "signal". Write a reversed scale backwards, as in [6, 5, 4, 3, 2, 1]'
            )
        return self

    @property
    def first_signal(self) -> int:
        """How many of the model's answers lie below the criterion."""
        if not self.scale:
            return 1
        return len(self.scale) - (len(self.signal) if self.signal else len(self.scale) // 2)


class Accuracy(Section):
    column: str
    correct: Names = Field(description="The value that means a correct answer")
    incorrect: Names | None = Field(
        default=None, description="Needed only if there are several other values"
    )


class Outcomes(Section):
    """The columns of a table that has the four counts side by side."""

    hits: str
    misses: str
    false_alarms: str
    correct_rejections: str

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({column for _, column in self}) < 4:
            raise ValueError("the four counts need four different columns")
        return self


class SdtData(Data):
    trials: Source
    stimulus: Stimulus | None = None
    response: Response | None = None
    accuracy: Accuracy | None = Field(default=None, description="In place of response")
    count: str | None = Field(default=None, description="The column of each row's number of trials")
    outcomes: Outcomes | None = Field(default=None, description="In place of stimulus and response")
    participant: Names | None = Field(
        default=None, description="By default the first grouping in the formulas"
    )

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if self.outcomes and (self.stimulus or self.response or self.accuracy or self.count):
            raise ValueError("outcomes takes the place of stimulus, response, accuracy and count")
        if not self.outcomes and not (self.stimulus and bool(self.response) != bool(self.accuracy)):
            raise ValueError("give stimulus with either response or accuracy; or give outcomes")
        return self

    @property
    def shown(self) -> Stimulus:
        """The stimulus in the long table, whatever the file's layout."""
        return self.stimulus or Stimulus(column="stimulus", noise=["noise"])

    @property
    def answered(self) -> Response:
        """The response in the long table, whatever the file's layout."""
        return self.response or Response(column="response", signal=["signal"])


class Criterion(FormulaSection):
    origin: Literal["midpoint", "noise"] = "midpoint"


class Variance(Section):
    """equal, unequal, or a formula for the log of the signal's SD over the noise's."""

    kind: Literal["equal", "unequal"] = "unequal"
    formula: str | None = Field(default=None, description="By default it varies by participant")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"kind": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _formula_needs_a_ratio(self) -> Self:
        if self.formula and self.kind == "equal":
            raise ValueError("equal variance takes no formula")
        return self


class SdtSampler(Sampler, Stages):
    method: Annotated[list[Literal["stan", "pmwg"]], Field(min_length=1), OneOrMore, Distinct] = [
        "stan"
    ]

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"method": value} if isinstance(value, str | list) else value

    @model_validator(mode="after")
    def _keys_suit_the_method(self) -> Self:
        used = {"stan": Sampler.model_fields, "pmwg": Settings.model_fields}
        if idle := self.model_fields_set.difference(["method"], *(used[m] for m in self.method)):
            other = "stan" if self.method == ["pmwg"] else "pmwg"
            raise ValueError(f"{min(idle)} is a setting of method: {other}, which is not chosen")
        return self

    def of[T: Section](self, kind: type[T]) -> T:
        """One method's settings. Those that the study leaves open take that method's defaults."""
        chosen = self.model_fields_set & set(kind.model_fields)
        return kind(**{key: getattr(self, key) for key in chosen})


class SdtStudy(Study):
    model: Literal["sdt"]
    data: SdtData
    sensitivity: FormulaSection
    criterion: Criterion
    thresholds: FormulaSection | None = Field(
        default=None, description="The log gaps between ratings; by default by participant"
    )
    variance: Variance | None = Field(
        default=None, description="By default equal for yes/no answers and unequal for ratings"
    )
    priors: Literal["tutorial"] | Priors = {}
    sampler: SdtSampler = SdtSampler()

    @property
    def fits(self) -> list[str]:
        return list(self.sampler.method)

    @property
    def is_unequal(self) -> bool:
        return self.variance.kind == "unequal" if self.variance else bool(self.data.answered.scale)
