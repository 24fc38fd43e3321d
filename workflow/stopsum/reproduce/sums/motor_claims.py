"""Claim frequencies beside a Poisson regression, and the fitted total beside the observed one."""

from collections.abc import Iterator

from stopsum.core.files import read_json
from stopsum.paths import StudyFiles
from stopsum.reproduce.result import Result, between, estimates, near

POISSON = {
    "Intercept": -1.5738,
    "age[23-26]": -0.5840,
    "age[27-42]": -1.0630,
    "age[43-74]": -1.0802,
    "age[75+]": -1.1543,
    "fuel[regular]": -0.1488,
}


def results() -> Iterator[Result]:
    means = estimates("motor_claims", "parameters", "joint_gamma")["mean"]
    for term, expected in POISSON.items():
        yield near(f"Frequency: {term}", means[f"frequency {term}"], expected, 0.02)
    summary = read_json(StudyFiles("motor_claims").summary)
    total = summary["fits"]["joint_gamma"]["details"]["mean total"]
    yield between("Fitted over observed total", total["median"] / total["observed"], 0.9, 1.1)
