"""The study file of a signal detection model."""

from typing import Literal

from pydantic import Field

from stopsum.core.schema import Data, FormulaSection, Names, Priors, Section, Source, Study


class Stimulus(Section):
    column: str
    noise: Names = Field(description="Every other level is a signal")


class Response(Section):
    column: str
    signal: Names = Field(description='The answer that means "signal"')
    noise: Names | None = Field(
        default=None, description="Needed only if there are several other answers"
    )


class SdtData(Data):
    trials: Source
    stimulus: Stimulus
    response: Response


class Criterion(FormulaSection):
    origin: Literal["midpoint", "noise"] = "midpoint"


class SdtStudy(Study):
    model: Literal["sdt"]
    data: SdtData
    sensitivity: FormulaSection
    criterion: Criterion
    priors: Literal["tutorial"] | Priors = {}

    @property
    def fits(self) -> list[str]:
        return ["stan"]
