"""Whether a study's results can be trusted, and if not, what to change."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Verdict:
    failures: list[str]  # one for each fit that did not converge
    warnings: list[str]
    usable: bool  # the primary fit converged

    @classmethod
    def of(cls, summary: dict[str, Any]) -> "Verdict":
        fits = list(summary["fits"].values())
        failures = [_failure(fit) for fit in fits if fit["shortfalls"]]
        usable = not fits[0]["shortfalls"]
        return cls(failures, fits[0]["warnings"] + summary["warnings"], usable)

    @property
    def tone(self) -> str:
        """The class of its box."""
        if not self.usable:
            return "bad"
        return "warn" if self.failures or self.warnings else "good"

    @property
    def headline(self) -> str:
        if not self.usable:
            return "The fit failed: do not use its estimates"
        count = len(self.failures) + len(self.warnings)
        if not count:
            return "The fit converged, and no check raised an alarm"
        return f"The fit converged, with {count} {'warning' if count == 1 else 'warnings'}"


def _failure(fit: dict[str, Any]) -> str:
    advice = "Raise sampler.warmup and sampler.draws, or leave them out so that stopsum chooses"
    if fit["convergence"]["divergences"] and "rerun_because" not in fit:
        advice += "; against divergences, raise sampler.adapt_delta"
    if "rerun_because" in fit:
        advice = (
            "A second run with more effort fell short too. Set sampler.warmup, sampler.draws or "
            "sampler.adapt_delta higher still, or drop group terms that the data cannot support"
        )
    advice = fit.get("advice", advice).rstrip(".")
    return f"{fit['title']} did not converge: {'; '.join(fit['shortfalls'])}. {advice}."
