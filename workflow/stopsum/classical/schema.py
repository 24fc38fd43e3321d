"""The sections of a sums study file that ask for predicted totals and for power."""

import math
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from stopsum.core.schema import Names, OneOrMore, Section

PARTS = ("frequency", "magnitude", "total")


def _number_or_log(value: Any) -> Any:
    if isinstance(value, str) and (match := re.fullmatch(r"log\((.*)\)", value.strip())):
        try:
            return math.log(float(match[1]))
        except ValueError:
            raise ValueError("log( ) takes one number above 0") from None
    return value


NumberOrLog = Annotated[float, BeforeValidator(_number_or_log, json_schema_input_type=float | str)]
Ascending = AfterValidator(lambda values: sorted(set(values)))
OneToTwenty = Field(min_length=1, max_length=20)


class Prediction(Section):
    rows: str | None = Field(
        default=None, description="A file of new units, to predict each and their sum"
    )
    quantiles: Annotated[
        list[Annotated[float, Field(ge=0.001, le=0.999)]], OneToTwenty, OneOrMore, Ascending
    ] = Field(default=[0.05, 0.5, 0.95], description="The last also gets the mean beyond it")


class Power(Section):
    people: Annotated[list[Annotated[int, Field(ge=4)]], OneToTwenty, OneOrMore, Ascending] = Field(
        description="Numbers of people to try, all groups together"
    )
    trials: (
        Annotated[list[Annotated[int, Field(ge=1)]], OneToTwenty, OneOrMore, Ascending] | None
    ) = Field(default=None, description="Units a person; by default the pilot's, or one a cell")
    terms: Names | None = Field(default=None, description="As in effects.csv; by default all")
    within: Names | None = Field(
        default=None, description="With no data: the predictors that vary within a person"
    )
    parameters: dict[str, NumberOrLog] = Field(
        default={}, description="Named as in parameters.csv; they replace a pilot's estimates"
    )
    target: float = Field(default=0.8, gt=0, lt=1)
    part: Literal["frequency", "magnitude", "total"] = Field(
        default="total", description="The part whose smallest design is checked by Bayesian fits"
    )
    runs: int = Field(default=1000, ge=20, le=100_000, description="Simulated studies a design")
    check: int = Field(
        default=20, ge=0, le=1000, description="How many of them also get the Bayesian fit"
    )

    @property
    def designs(self) -> list[tuple[int, int]]:
        """People and trials. Zero trials stands for the default."""
        return [(people, trials) for trials in self.trials or [0] for people in self.people]
