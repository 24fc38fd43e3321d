"""A sums model in symbols and in words, and what its priors predict."""

import numpy as np
from scipy.special import expit

from stopsum.core.findings import PriorCheck
from stopsum.core.formula import Formula, Term
from stopsum.core.wording import counted, listed
from stopsum.sums import count_families, magnitude_families
from stopsum.sums.model import PublishedModel, SumsModel
from stopsum.sums.schema import SumsStudy
from stopsum.sums.sentences import measure_of

REFERENCE = (
    "Smithson, M., & Shou, Y. (2014). Randomly stopped sums: models and psychological "
    "applications. Frontiers in Psychology, 5, 1279."
)
COUNT_DISPERSIONS = {
    "negative_binomial": ("shape", "1/sqrt(shape) - 0.01"),
    "poisson_lognormal": ("SD of the log rate", "SD of the log rate"),
    "com_poisson": ("nu", "nu - 1"),
}
PRIOR_UNITS = 500


def count_title(family: str, hurdle: bool, truncated: bool) -> str:
    title = count_families.TITLES[family]
    return f"{title} with a hurdle" if hurdle else "zero-truncated " * truncated + title


def _text(formula: Formula) -> str:
    def summed(terms: tuple[Term, ...]) -> str:
        names = [":".join(map(str, term)) or "1" for term in terms]
        return " + ".join(names if () in terms else ["0", *names])

    groups = [f"({summed(terms)} | {':'.join(by)})" for by, terms in formula.groups.items()]
    return " + ".join([summed(formula.terms), *groups])


def equations(study: SumsStudy, model: SumsModel) -> list[str]:
    """Unit u has n events, whose magnitudes are z."""
    frequency, magnitude = model.frequency.spec, model.magnitude.spec
    exposure = f" + log({model.observed.exposure})" if model.observed.exposure else ""
    if not frequency.family:
        hurdle = [f"logit P(total > 0) = {_text(frequency.hurdle)}"] if frequency.hurdle else []
        given = " | total > 0" * bool(hurdle)
        mean = f"log μ = {_text(magnitude.formula)}"
        return [*hurdle, f"total{given} ~ gamma(mean μ, shape)", mean]
    lines = [f"logit P(n > 0) = {_text(frequency.hurdle)}{exposure}"] if frequency.hurdle else []
    family = count_title(frequency.family, False, frequency.truncated)
    further = "".join(f", {name}" for name in COUNT_DISPERSIONS.get(frequency.family, ())[:1])
    lines.append(f"n{' | n > 0' * bool(frequency.hurdle)} ~ {family}(m{further})")
    lag = " + rho (log(1 + n) - log(1 + m)) of the unit before" * (frequency.previous is not None)
    lines.append(f"log m = {_text(frequency.formula)}{exposure}{lag}")
    lines.append(
        {
            "gamma": "z ~ gamma(mean μ, shape 1/dispersion²)",
            "exponential": "z ~ exponential(mean μ)",
            "lognormal": "log z ~ normal(log μ, SD dispersion)",
            "inverse_gaussian": "z ~ inverse Gaussian(mean μ, CV dispersion)",
        }[magnitude.family]
    )
    mean = f"log μ = {_text(magnitude.formula)}"
    mean += " + kappa (log n - log(1 + m))" * magnitude.kappa + " + e" * bool(magnitude.unit_sd)
    lines.append(mean + " + rho (log residual of the event before)" * magnitude.lagged)
    lines += ["e ~ normal(0, unit_sd), one for each unit"] * bool(magnitude.unit_sd)
    for name in ("dispersion", "unit_sd"):
        if (part := model.hierarchy.parts.get(name)) and part.formula.columns:
            lines.append(f"log {name} = {_text(part.formula)}")
    for block in model.hierarchy.blocks:
        owners = listed(dict.fromkeys(part for part, _ in model.hierarchy.term_names(block)))
        family = "multivariate normal(0, covariance)" if len(block.terms) > 1 else "normal(0, sd)"
        lines.append(f"effects of {block.name} on {owners} ~ {family}")
    if isinstance(model, PublishedModel):
        total = "log total ~ normal(log(rate μ), sd)"
        if magnitude.family != "lognormal":
            total = "total ~ gamma(mean rate μ, shape rate/dispersion²)"
        elif model.three_level:
            total = "log total ~ normal(log m + log μ - e, sd)"
        return [*lines, f"{total}, scored as well as the events"]
    return [*lines, "total = the sum of the unit's n magnitudes z"]


def methods(study: SumsStudy, model: SumsModel) -> str:
    observed, frequency, magnitude = model.observed, model.frequency.spec, model.magnitude.spec
    assert frequency.family
    people = observed.units[study.data.person].nunique()
    text = (
        f"We modelled {counted(observed.n.sum(), 'event')} in {counted(len(observed.n), 'unit')} "
        f"(one for each {listed(study.data.unit)}"
        + f"; {people:,} levels of {study.data.person}"
        * (people < len(observed.n))
        + ") as randomly stopped sums (Smithson & Shou, 2014). Counts were "
        f"{count_title(frequency.family, bool(frequency.hurdle), frequency.truncated)}"
    )
    if study.frequency.family == "auto" and not isinstance(model, PublishedModel):
        text += " (chosen by AIC in approximate fits)"
    text += (
        f", with formula {_text(frequency.formula)}"
        + f" and an offset of log({observed.exposure})" * bool(observed.exposure)
        + f". Magnitudes were {magnitude_families.TITLES[magnitude.family]}, with formula "
        + _text(magnitude.formula)
        + " and a normal effect for each unit" * bool(magnitude.unit_sd)
        + ". Both had log links. "
    )
    links = ["a slope of log magnitude on the log count"] * magnitude.kappa
    blocks = map(model.hierarchy.term_names, model.hierarchy.blocks)
    links += ["correlated group effects"] * any(len(dict(terms)) > 1 for terms in blocks)
    if links:
        text += f"Count and magnitude could depend on each other through {listed(links)}. "
    else:
        text += "Count and magnitude were taken to be independent. "
    lags = ["counts"] * (frequency.previous is not None) + ["magnitudes"] * magnitude.lagged
    if lags:
        text += f"Successive {listed(lags)} were autocorrelated. "
    if observed.magnitudes is None:
        text += "Only each unit's count and total were observed. "
    if isinstance(model, PublishedModel):
        text += "As in the published model, the totals were scored as well as the events. "
    return text + (
        "Effects are ratios of expected values, computed for each posterior draw"
        + " with group effects at zero" * bool(model.hierarchy.blocks)
        + " and averaged over the units"
        + ", all of which had at least one event" * (not study.data.units)
        + "."
    )


def scales(study: SumsStudy, model: SumsModel) -> dict[str, tuple[str, str]]:
    at = f" at {model.observed.exposure} 1" if model.observed.exposure else ""
    is_lognormal = model.magnitude.spec.family == "lognormal"
    return {
        "occurrence": ("logit", f"chance of any event{at}"),
        "frequency": ("log", f"events{at}"),
        "count_dispersion": ("log", COUNT_DISPERSIONS.get(model.frequency.family, ("", ""))[1]),
        "count_lag": ("atanh", "autocorrelation"),
        "magnitude": ("log", f"size in {measure_of(study)}"),
        "dispersion": ("log", "SD of log magnitudes" if is_lognormal else "CV of magnitudes"),
        "unit_sd": ("log", "SD of the units' log magnitudes"),
        "kappa": ("identity", "slope on the log count"),
        "magnitude_lag": ("atanh", "autocorrelation"),
        "total_sd": ("log", "SD of log totals"),
    }


def prior_check(study: SumsStudy, model: SumsModel) -> PriorCheck:
    """Some units' counts, and one event of each: the priors allow too many to simulate them all."""
    hierarchy, frequency, magnitude = model.hierarchy, model.frequency, model.magnitude
    observed = model.observed
    units, bundles = (
        np.linspace(0, size - 1, PRIOR_UNITS).astype(int)
        for size in (len(observed.n), len(magnitude.bundle_row))
    )
    own = magnitude.bundle_unit[bundles]
    names = ["mean count, if any", f"mean magnitude ({measure_of(study)})", "share of empty units"]

    def simulate(values: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
        # Far beyond these limits the generators fail, and the figure would look no different.
        predictor = hierarchy.predictor(values)
        log_mean = predictor[frequency.rows[units]].clip(-20, 20)
        dispersion = min(predictor[frequency.dispersion_row], 2)
        n = count_families.draw_counts(frequency.family, log_mean, dispersion, rng)
        empty = n == 0
        if frequency.spec.hurdle:
            empty = rng.random(len(n)) > expit(predictor[hierarchy.row_of["occurrence"][units]])
        spread = np.exp(predictor[magnitude.spread_rows[own]].clip(-8, 3))
        log_size = predictor[magnitude.bundle_row[bundles]].copy()
        if magnitude.spec.unit_sd:
            log_size += rng.normal(0, np.exp(predictor[magnitude.sd_rows[own]].clip(max=3)))
        size = np.exp(log_size) * magnitude_families.draw_noise(magnitude.spec.family, spread, rng)
        statistics = n[n > 0].mean() if n.any() else 1.0, size.mean(), empty.mean()
        return dict(zip(names, statistics, strict=True))

    size = observed.total.sum() / observed.n.sum()
    seen = dict(zip(names, (magnitude.n.mean(), size, (observed.n == 0).mean()), strict=True))
    if frequency.spec.truncated and not frequency.spec.hurdle:
        del seen[names[2]]
    return PriorCheck(seen, simulate, tuple(names[:2]))
