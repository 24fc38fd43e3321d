"""Children against adults, beside fits of each part alone by MASS and lme4."""

from collections.abc import Iterator

from stopsum.reproduce.result import Result, between, estimates, near


def results() -> Iterator[Result]:
    for fit in ("joint_gamma", "joint_lognormal"):
        total = estimates("reading", "effects", fit).loc["total age[child]"]
        yield between(f"{fit}: total effect", total["mean"], 0.78, 0.92)
        yield between(f"{fit}: its SD", total["sd"], 0.115, 0.145)
    for fit, part, expected in (
        ("joint_gamma", "frequency", 0.611),
        ("joint_lognormal", "magnitude", 0.227),
        ("direct", "total", 0.890),
    ):
        ours = estimates("reading", "effects", fit).loc[f"{part} age[child]", "mean"]
        yield near(f"{fit}: effect on {part}", ours, expected, 0.04)
