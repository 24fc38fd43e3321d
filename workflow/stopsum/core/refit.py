"""Short fits that serve a comparison: of a null model, and of a model without some points."""

import numpy as np

from stopsum.core.coordinates import Model
from stopsum.core.diagnostics import mixing
from stopsum.core.findings import Scoring
from stopsum.core.hierarchy import Hierarchy
from stopsum.core.likelihood import Sample
from stopsum.core.posterior import Posterior
from stopsum.core.sampling import Nuts
from stopsum.core.schema import Sampler

BRIEF = Sampler(chains=1, warmup=80, draws=400)
CAREFUL = Sampler(chains=1, warmup=500, draws=1500, adapt_delta=0.95)
# An average over draws needs less of a chain than an interval does.
MAX_RHAT, MAX_DIVERGING = 1.05, 0.01


def brief_fit(model: Model, seed: int) -> Posterior | None:
    """One short chain, or failing that a longer one. None if neither mixes."""
    nuts = Nuts(model)
    for settings in (BRIEF, CAREFUL):
        posterior = nuts.sample(settings, seed)
        mixed = (mixing(posterior.population)["rhat"] < MAX_RHAT).all()
        if mixed and posterior.stats["diverging"].mean() <= MAX_DIVERGING:
            return posterior
    return None


def sample_without(scoring: Scoring, kept: np.ndarray, seed: int) -> Sample | None:
    """Draws given only the kept points, as parameters of the full hierarchy."""
    assert scoring.on_fewer
    model = scoring.on_fewer(kept)
    full, fewer = scoring.model.hierarchy, model.hierarchy
    if fewer.coefficient_names != full.coefficient_names or set(fewer.sd_names) != set(
        full.sd_names
    ):
        return None
    if (posterior := brief_fit(model, seed)) is None:
        return None
    return _translated(Sample.of(posterior, fewer, len(kept)), fewer, full, seed)


def _translated(drawn: Sample, fewer: Hierarchy, full: Hierarchy, seed: int) -> Sample:
    values = np.empty((len(drawn.values), full.n_columns))
    for part, own in full.coefficients.items():
        # The designs differ where a predictor was centred or scaled on other rows.
        before, after = (h.designs[part].matrix(full.distinct[part]) for h in (fewer, full))
        change = np.eye(after.shape[1]) + np.linalg.lstsq(after, before - after)[0]
        values[:, own] = drawn.values[:, own] @ change.T
    rng, covariances = np.random.default_rng(seed), []
    blocks = [(block.grouping, block.terms) for block in fewer.blocks]
    for block in full.blocks:
        at = blocks.index((block.grouping, block.terms))
        source, covariance = fewer.blocks[at], drawn.covariances[at]
        # A level that went with the points has effects like any new level's.
        effects = np.linalg.cholesky(covariance) @ rng.normal(size=(len(values), *block.shape))
        fitted = drawn.values[:, source.columns].reshape(-1, *source.shape)
        effects[..., block.levels.get_indexer(source.levels)] = fitted
        values[:, block.columns] = effects.reshape(len(values), -1)
        covariances.append(covariance)
    return Sample(drawn.index, values, covariances)
