"""The sampler's settings, in a study file and in Python alike."""

from pydantic import Field

from stopsum.core.schema import Section


class Stages(Section):
    burn: int = Field(default=200, ge=1, le=100_000, description="Iterations of the burn stage")
    adapt: int = Field(
        default=5000, ge=1, le=100_000, description="The most iterations of the adapt stage"
    )
    unique: int = Field(
        default=100, ge=2, le=100_000, description="Distinct draws a person that end adaptation"
    )
    particles: int = Field(
        default=40, ge=2, le=10_000, description="For each person, in the burn and adapt stages"
    )
    sample_particles: int = Field(
        default=10, ge=2, le=10_000, description="For each person, in the sample stage"
    )
    epsilon: float | None = Field(
        default=None, gt=0, le=1, description="Width of the local proposal; tuned if not set"
    )


class Settings(Stages):
    chains: int = Field(default=4, ge=1, le=64)
    draws: int = Field(default=2000, ge=4, le=100_000, description="Kept draws a chain")
