"""A model's log likelihood at a posterior's draws."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stopsum.core.findings import Scoring
from stopsum.core.hierarchy import Hierarchy
from stopsum.core.posterior import Posterior

EVALUATIONS = 800_000  # draws times points, for the draws to use on a study of this size
FEWEST_DRAWS = 400
CHUNK = 100_000


@dataclass(frozen=True)
class Sample:
    """Evenly spaced draws."""

    index: np.ndarray  # with the chains end to end
    values: np.ndarray  # coefficients and group effects
    covariances: list[np.ndarray]  # each block's, by draw

    @classmethod
    def of(cls, posterior: Posterior, hierarchy: Hierarchy, points: int) -> "Sample":
        """As many as are affordable for that many points."""
        count = min(max(EVALUATIONS // points, FEWEST_DRAWS), 4000)
        at = posterior.spaced(count)
        covariances = hierarchy.covariances(posterior.sds[at], posterior.correlations[at])
        return cls(at[0] * posterior.shape[1] + at[1], posterior.values(count), covariances)

    def every(self, step: int) -> "Sample":
        return Sample(
            self.index[::step], self.values[::step], [c[::step] for c in self.covariances]
        )


def by_part(scoring: Scoring, values: np.ndarray) -> Iterator[dict[str, np.ndarray]]:
    """Each part's draws by points, a few draws at a time."""
    hierarchy = scoring.model.hierarchy
    step = min(max(CHUNK // max(len(scoring.weights), hierarchy.n_rows), 1), 200)
    for start in range(0, len(values), step):
        yield scoring.log_likelihood(hierarchy.predictor(values[start : start + step]))


def by_point(scoring: Scoring, values: np.ndarray) -> np.ndarray:
    return np.vstack([sum(parts.values()) for parts in by_part(scoring, values)])
