"""A study's analysis in memory, one stage after another. The pipeline's steps add the files."""

from stopsum.core.prepared import Prepared
from stopsum.core.schema import Study
from stopsum.core.size import check_expansion, check_size
from stopsum.datasets.registry import datasets_of, is_simulated
from stopsum.datasets.tidy import provenance, read_sources
from stopsum.study import stage


def prepare(study: Study) -> Prepared:
    """Reads, checks and reshapes the data, and checks the model against it."""
    check_expansion(study)
    sources = read_sources(study)
    prepared: Prepared = stage(study, "tables").prepare(study, sources)
    check_size(study, stage(study, "formulas").formulas_of(study), prepared.counts, prepared.long)
    prepared.record.update(
        programs=stage(study, "check").check(study, prepared),
        factors=study.factors,
        simulated=is_simulated(study),
        credits=[
            entry.model_dump(include={"credit", "licence"}) for entry in datasets_of(study).values()
        ],
        sources=provenance(study),
    )
    return prepared
