"""A methods and a results paragraph, with the works that they cite."""

from dataclasses import dataclass
from typing import Any

from stopsum import __version__
from stopsum.core.schema import Study
from stopsum.core.wording import counted, listed, percent

# By how the text cites them.
REFERENCES = {
    "Carpenter et al., 2017": "Carpenter, B., et al. (2017). Stan: A probabilistic programming "
    "language. Journal of Statistical Software, 76(1), 1-32.",
    "Hoffman & Gelman, 2014": "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn sampler: "
    "adaptively setting path lengths in Hamiltonian Monte Carlo. Journal of Machine Learning "
    "Research, 15, 1593-1623.",
    "Kallioinen et al., 2024": "Kallioinen, N., Paananen, T., Bürkner, P.-C., & Vehtari, A. "
    "(2024). Detecting and diagnosing prior and likelihood sensitivity with power-scaling. "
    "Statistics and Computing, 34, 57.",
    "Spiegelhalter et al., 2002": "Spiegelhalter, D. J., Best, N. G., Carlin, B. P., & van der "
    "Linde, A. (2002). Bayesian measures of model complexity and fit. Journal of the Royal "
    "Statistical Society B, 64, 583-639.",
    "Vehtari et al., 2017": "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model "
    "evaluation using leave-one-out cross-validation and WAIC. Statistics and Computing, 27, "
    "1413-1432.",
    "Vehtari et al., 2021": "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. "
    "(2021). Rank-normalization, folding, and localization: An improved R-hat for assessing "
    "convergence of MCMC. Bayesian Analysis, 16(2), 667-718.",
}
NUTS = "the No-U-Turn sampler (Hoffman & Gelman, 2014) in Stan (Carpenter et al., 2017)"


@dataclass(frozen=True)
class Paper:
    methods: str
    results: str
    references: list[str]


def paper(study: Study, summary: dict[str, Any]) -> Paper:
    """For a study whose primary fit has converged."""
    fit = next(iter(summary["fits"].values()))
    methods = " ".join(filter(None, _methods(study, summary, fit)))
    cited = [entry for citation, entry in REFERENCES.items() if citation in methods]
    return Paper(methods, " ".join(_results(summary, fit)), sorted({*cited, *fit["references"]}))


def _methods(study: Study, summary: dict[str, Any], fit: dict[str, Any]) -> list[str]:
    data, (chains, draws) = summary["data"], fit["shape"]
    rules = [row["rule"] for row in data["exclusions"]]
    said = ["The data were simulated." * data["simulated"], fit["methods"]]
    if rules:
        said.append(f"Beforehand, we excluded data by these rules: {'; '.join(rules)}.")
    priors = getattr(study, "priors", {})
    if isinstance(priors, str):
        said.append(f"Priors were the {priors}'s.")
    else:
        own = [
            f"{p} {term} ~ {text}" for p, terms in priors.items() for term, text in terms.items()
        ]
        but = f", except for {listed(own)}" if own else ""
        said.append(f"Priors were stopsum's weakly informative defaults{but}.")
    said.append(
        f"With stopsum {__version__}, we sampled {counted(chains, 'chain')} of "
        f"{counted(draws, 'draw')} by {fit.get('engine', NUTS)}"
        + (f", after {fit['sampler']['warmup']:,} of warm-up" if "engine" not in fit else "")
        + ", in a second run because a first fell short" * ("rerun_because" in fit)
        + f". We report posterior means with {percent(study.interval)} equal-tailed credible "
        "intervals in brackets."
    )
    checks = ["convergence by R-hat and effective sample size (ESS; Vehtari et al., 2021)"]
    checks.append("fit by posterior predictive checks")
    if "prior_sways" in summary:
        checks.append("prior sensitivity by power-scaling (Kallioinen et al., 2024)")
    said.append(f"We assessed {listed(checks)}.")
    if any(len(loo["rows"]) > 1 for loo in summary["comparison"]["loo"]):
        said.append(
            "We compared models by DIC (Spiegelhalter et al., 2002) and by the expected log "
            "predictive density (elpd) in leave-one-out cross-validation (Vehtari et al., 2017)."
        )
    return said


def _results(summary: dict[str, Any], fit: dict[str, Any]) -> list[str]:
    worst = fit["convergence"]
    said = [
        f"Sampling converged (R-hat at most {worst['rhat']:.3f}, bulk ESS at least "
        f"{worst['ess_bulk']:,.0f}, tail ESS at least {worst['ess_tail']:,.0f}"
        + ", no divergent transitions" * bool(fit["tree_depths"])
        + ").",
        *fit["sentences"],
        *summary.get("cross_checks", []),
        *summary["comparison"]["sentences"],
    ]
    if summary.get("prior_sways") is False:
        said.append("No effect depended materially on the priors.")
    # A warning opens with what was found, and goes on to advice that a paper has no use for.
    if found := [warning.partition(". ")[0].rstrip(".") + "." for warning in fit["warnings"]]:
        said += ["The checks showed limits of the model.", *found]
    return said
