"""Fitting a signal detection study."""

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.core.sampling import fit_model
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy


def fit(
    study: SdtStudy, prepared: Prepared, name: str, cores: int = 1, progress: bool = False
) -> tuple[Posterior, Hierarchy]:
    model = SdtModel(study, prepared.counts)
    return fit_model(model, study.sampler, study.seed, cores, progress), model.hierarchy
