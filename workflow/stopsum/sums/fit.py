"""Fitting one model of a sums study."""

from dataclasses import asdict

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.sampling import fit_model
from stopsum.sums.build import build_model
from stopsum.sums.choose import choose_counts
from stopsum.sums.data import Observed
from stopsum.sums.schema import SumsStudy


def fit(
    study: SumsStudy, prepared: Prepared, name: str, cores: int = 1, progress: bool = False
) -> tuple[Posterior, Hierarchy]:
    observed = Observed.of(study, prepared)
    counts, candidates = choose_counts(study, observed) if name.startswith("joint") else (None, [])
    model = build_model(study, observed, name, counts)
    posterior = fit_model(model, study.sampler, study.seed, cores, progress)
    posterior.record.update(counts=counts and asdict(counts), count_candidates=candidates)
    return posterior, model.hierarchy
