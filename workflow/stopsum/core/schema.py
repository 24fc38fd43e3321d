"""The parts of a study file that every model shares."""

import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    field_validator,
    model_validator,
)

from stopsum.core.limits import LEVELS

_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_PRIOR = re.compile(rf"normal\({_NUMBER},{_NUMBER}\)|half_normal\({_NUMBER}\)")


def parse_prior(text: str) -> tuple[float | None, float]:
    """A prior's mean and scale. A half-normal has no mean."""
    match = _PRIOR.fullmatch(text.strip())
    if not match or float(match[2] or match[3]) <= 0:
        raise ValueError(
            "write normal(MEAN, SD) for a coefficient or half_normal(SCALE) for an SD, with a "
            "scale above 0 (and in quotes inside { })"
        )
    return (float(match[1]) if match[1] else None), float(match[2] or match[3])


def _checked_prior(text: str) -> str:
    parse_prior(text)
    return text


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("name an encoding such as utf-8, utf-16 or cp1252") from None
    return name


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _distinct(values: list[str]) -> list[str]:
    if repeated := [value for value, times in Counter(values).items() if times > 1]:
        raise ValueError(f"'{repeated[0]}' is listed twice")
    return values


OneOrMore = BeforeValidator(_as_list)
Distinct = AfterValidator(_distinct)
Names = Annotated[list[str], Field(min_length=1, max_length=LEVELS), OneOrMore, Distinct]
Priors = dict[str, dict[str, Annotated[str, AfterValidator(_checked_prior)]]]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Source(Section):
    """A path or a glob, {url, sha256}, or {dataset, table}."""

    path: str | None = Field(
        default=None, description="A file, or a glob. {name} in it makes a column from file names"
    )
    url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    dataset: str | None = None
    table: str | None = Field(
        default=None, description="A data set's table, a workbook's sheet or an R data frame"
    )
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    separator: Literal["tab", "semicolon", "comma", "bar", "space"] | None = None
    decimal: Literal["point", "comma"] | None = Field(default=None, description="Settles 1,234")
    header_row: int | None = Field(default=None, ge=1, le=100_000)
    quotes: bool = Field(default=True, description="False where quotation marks are ordinary text")
    value_labels: bool = Field(default=True, description="False keeps the codes of SPSS and Stata")

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {key for key in ("path", "url", "sha256", "dataset") if getattr(self, key)}
        if given not in ({"path"}, {"url", "sha256"}, {"dataset"}):
            raise ValueError("give a path, or a url with its sha256, or a dataset with its table")
        return self


class Exclusion(Section):
    """Rows to leave out. Each rule is counted in the report."""

    column: str | None = None
    values: Annotated[list[str], OneOrMore] | None = None
    below: float | None = None
    above: float | None = None
    at_most: float | None = None
    at_least: float | None = None
    missing: bool = False
    where: dict[str, str] | None = Field(default=None, description="Rows that match all of these")
    unmatched: bool = Field(
        default=False, description="Events whose unit is not in the units table"
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        tests = (self.values, self.below, self.above, self.at_most, self.at_least)
        has_test = self.missing or any(test is not None for test in tests)
        kinds = bool(self.column) + bool(self.where) + self.unmatched
        if kinds != 1 or has_test != bool(self.column):
            raise ValueError(
                "give a column with values, below, above, at_most, at_least or missing; "
                "or where; or unmatched"
            )
        return self

    @property
    def columns(self) -> list[str]:
        return [self.column] if self.column else list(self.where or ())


class Span(Section):
    """A new column: the end minus the start."""

    start: str
    end: str


class Data(Section):
    exclude: list[Exclusion] = []
    spans: dict[str, Span] = Field(default={}, description="New columns, each an end minus a start")
    id_case: Literal["ignore", "distinct"] | None = Field(
        default=None, description="Whether the ids p1 and P1 are one, or two"
    )

    @property
    def sources(self) -> dict[str, Source]:
        return {key: value for key, value in self if isinstance(value, Source)}


class FormulaSection(Section):
    formula: str = "1"

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"formula": value} if isinstance(value, str) else value


class Contrast(Section):
    """Two cells to compare. A list of levels stands for their average."""

    of: dict[str, Names] = Field(min_length=1)
    against: dict[str, Names] = Field(min_length=1)


class Sampler(Section):
    chains: int = Field(default=4, ge=1, le=64)
    warmup: int = Field(default=150, ge=1, le=100_000)
    draws: int = Field(default=1000, ge=4, le=100_000, description="Kept draws a chain")
    adapt_delta: float = Field(default=0.8, gt=0, lt=1)
    max_treedepth: int = Field(default=10, ge=1, le=20)


class Study(Section):
    # Keys that change no draw, and keys that change no table.
    NOT_FOR_FIT: ClassVar[set[str]] = {"title", "description", "interval", "contrasts"}
    NOT_FOR_DATA: ClassVar[set[str]] = NOT_FOR_FIT | {"seed", "sampler"}

    version: Literal["1"] = "1"
    model: str
    title: str | None = None
    description: str | None = None
    simulated: bool = Field(default=False, description="Label the data as simulated")
    data: Data
    factors: dict[str, Names] = Field(default={}, description="Levels; the first is the reference")
    coding: Literal["treatment", "sum"] = "treatment"
    contrasts: dict[str, Contrast] = {}
    seed: int = Field(default=1, ge=0, lt=2**31)
    interval: float = Field(default=0.95, gt=0, lt=1)
    sampler: Sampler = Sampler()

    _path: Path = PrivateAttr(Path("study.yaml"))

    @field_validator("version", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        return str(value)

    @property
    def path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.stem

    @property
    def fits(self) -> list[str]:
        """The names of the study's fits, the primary one first."""
        raise NotImplementedError
