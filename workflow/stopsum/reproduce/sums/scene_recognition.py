"""Old scenes against lures, beside a mixed model of the log totals (0.0063, SE 0.0028)."""

from collections.abc import Iterator

from stopsum.reproduce.result import Result, between, estimates, near


def results() -> Iterator[Result]:
    for fit in ("joint_gamma", "direct"):
        total = estimates("scene_recognition", "effects", fit).loc["total probe[old]"]
        yield near(f"{fit}: total effect", total["mean"], 0.006, 0.01)
        yield between(f"{fit}: its SD", total["sd"], 0, 0.006)
