"""The likelihood of all of a person's points, with the person's effects integrated out.

Given the other parameters, a person's K effects are close to normal. That normal places 2K
cubature nodes, and the exact likelihood at the nodes corrects for it.
"""

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from stopsum.core.design import distinct_by, varies_within
from stopsum.core.findings import Scoring
from stopsum.core.likelihood import CHUNK, Sample, by_point

NEWTON_STEPS = 4


def asks_between_people(scoring: Scoring) -> bool:
    """Whether people have several points each, and a predictor is the same within each person."""
    if scoring.person is None:
        return False
    person = distinct_by(scoring.points, [scoring.person])[1]
    if not 2 < person.max() + 1 < scoring.weights.sum():
        return False
    parts = scoring.model.hierarchy.parts.values()
    columns = {c for part in parts for c in part.formula.fixed_columns if c in scoring.points}
    return any(not varies_within(scoring.points, column, person) for column in columns)


class People:
    def __init__(self, scoring: Scoring, centre: np.ndarray) -> None:
        """`centre` is the posterior mean of the coefficients and group effects."""
        assert scoring.person
        self.scoring, self.centre = scoring, centre
        points, hierarchy = scoring.points, scoring.model.hierarchy
        self.first, self.of_point = distinct_by(points, [scoring.person])
        self.blocks, columns = [], [np.empty((len(self.first), 0), int)]
        for at, block in enumerate(hierarchy.blocks):
            if not self._is_personal(block.grouping):
                continue
            level = block.level_of(points.iloc[self.first].astype(str))[:, None]
            own = block.start + np.arange(len(block.terms)) * len(block.levels) + level
            # A person whom a block lacks gets a spare column, on which nothing depends.
            columns.append(np.where(level >= 0, own, hierarchy.n_columns))
            self.blocks.append(at)
        self.columns = np.hstack(columns)
        self.size = self.columns.shape[1]
        if self.blocks:
            self._information, self._coupling = self._informed()

    def _is_personal(self, grouping: tuple[str, ...]) -> bool:
        points = self.scoring.points
        if self.scoring.person not in grouping or not set(grouping) <= set(points):
            return False
        return len(distinct_by(points, grouping)[0]) == len(self.first)

    def _informed(self) -> tuple[np.ndarray, sparse.csr_array]:
        """Roughly, the curvature in each person's effects, and between them and other columns."""
        model, columns, size = self.scoring.model, self.columns, self.size
        hierarchy = model.hierarchy
        whole = sparse.csr_array((hierarchy.n_columns,) * 2)
        for mapping, precision in model.information(hierarchy.predictor(self.centre)):
            loading = mapping @ hierarchy.matrix
            whole += loading.T @ sparse.diags_array(precision.astype(float)) @ loading
        whole.resize((hierarchy.n_columns + 1,) * 2)
        own = whole[columns.repeat(size, axis=1).ravel(), np.tile(columns, size).ravel()]
        others = sparse.diags_array(1.0 - np.isin(np.arange(hierarchy.n_columns), columns))
        return own.reshape(-1, size, size), whole[columns.ravel()][:, :-1] @ others

    def _summed(self, values: np.ndarray, effects: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Draws by people, with those effects in the place of the people's own."""
        moved = np.pad(values, ((0, 0), (0, 1)))
        moved[:, self.columns] = effects
        summing = sparse.csr_array((weights, (np.arange(len(weights)), self.of_point)))
        return by_point(self.scoring, moved[:, :-1]) @ summing

    def _quadratic(self, prior: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The data's precision and pull on each person's effects, by Newton's method.

        Differences are taken a conditional SD apart, which is the scale that the nodes span.
        """
        unit, (i, j) = np.eye(self.size), np.tril_indices(self.size, -1)
        steps = np.r_[unit, unit[i] + unit[j]]
        steps = np.r_[steps, -steps, 0 * unit[:1]]
        values = np.tile(self.centre, (len(steps), 1))
        effects, precision = np.append(self.centre, 0)[self.columns], self._information
        for _ in range(NEWTON_STEPS):
            root = np.linalg.cholesky(np.linalg.inv(precision + prior))
            heights = self._summed(values, effects + np.einsum("pij,sj->spi", root, steps), weights)
            ahead, behind = np.hsplit((heights[:-1] - heights[-1]).T, 2)
            along, across = np.hsplit(-(ahead + behind), [self.size])
            curvature = along[..., None] * unit
            curvature[:, i, j] = curvature[:, j, i] = (across - along[:, i] - along[:, j]) / 2
            sizes, directions = np.linalg.eigh(curvature)
            back = np.linalg.inv(root).mT
            precision = (back @ directions * sizes.clip(0)[:, None]) @ (back @ directions).mT
            slope = _times(back, (ahead - behind)[:, : self.size] / 2)
            pull = slope + _times(precision, effects)
            step = _times(np.linalg.inv(precision + prior), pull) - effects
            length = np.linalg.norm(_times(back.mT, step), axis=1, keepdims=True)
            effects = effects + step / np.maximum(length / 3, 1)
        return precision, pull

    def log_likelihood(self, sample: Sample, weights: np.ndarray | None = None) -> np.ndarray:
        """Draws by people, of that many of each point. The sample may be from a refit."""
        weights = self.scoring.weights if weights is None else weights
        if not self.blocks:
            return self._summed(sample.values, self.columns, weights)
        priors, start = np.zeros((len(sample.values), self.size, self.size)), 0
        for at in self.blocks:
            own = slice(start, start := start + sample.covariances[at].shape[-1])
            priors[:, own, own] = np.linalg.inv(sample.covariances[at])
        precision, pull = self._quadratic(np.linalg.inv(np.linalg.inv(priors).mean(0)), weights)
        rescaled = precision @ np.linalg.pinv(self._information, hermitian=True)
        step, found = max(10 * CHUNK // precision.size, 1), []
        for start in range(0, len(priors), step):
            values, prior = sample.values[start : start + step], priors[start : start + step]
            drag = ((values - self.centre) @ self._coupling.T).reshape(-1, *self.columns.shape)
            variance = np.linalg.inv(precision + prior[:, None])
            mean = _times(variance, pull - _times(rescaled, drag))
            found.append(self._integrated(values, prior, mean, variance, weights))
        return np.vstack(found)

    def _integrated(
        self,
        values: np.ndarray,
        prior: np.ndarray,
        mean: np.ndarray,
        variance: np.ndarray,
        weights: np.ndarray,
    ) -> np.ndarray:
        root, heights = np.linalg.cholesky(variance), []
        for node in np.sqrt(self.size) * np.r_[np.eye(self.size), -np.eye(self.size)]:
            effects = mean + root @ node
            of_prior = -0.5 * ((effects @ prior) * effects).sum(axis=-1)
            heights.append(self._summed(values, effects, weights) + of_prior)
        volume = np.log(np.diagonal(root, axis1=-2, axis2=-1)).sum(axis=-1)
        volume += 0.5 * np.linalg.slogdet(prior)[1][:, None]
        return logsumexp(heights, axis=0) - np.log(len(heights)) + self.size / 2 + volume


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.einsum("...ij,...j->...i", matrices, vectors)
