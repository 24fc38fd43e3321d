"""Fitting a signal detection study."""

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.schema import Sampler
from stopsum.pmwg.settings import Settings
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy


def fit(
    study: SdtStudy, prepared: Prepared, name: str, cores: int = 1, progress: bool = False
) -> tuple[Posterior, Hierarchy]:
    model = SdtModel(study, prepared.counts)
    if name == "pmwg":
        from stopsum.sdt.particles import fit_pmwg

        return fit_pmwg(model, study.sampler.of(Settings), study.seed, progress), model.hierarchy
    from stopsum.core.sampling import fit_model

    posterior = fit_model(model, study.sampler.of(Sampler), study.seed, cores, progress)
    return posterior, model.hierarchy
