"""The coordinates that the sampler moves in, in which the posterior is nearly standard normal.

Each group effect is standardised by its approximate conditional posterior, and the global
parameters by their curvature. The approximation affects speed only: Stan adds the Jacobians.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from stopsum.core.hierarchy import Block, Hierarchy
from stopsum.core.priors import LKJ_SHAPE, Prior, standardiser

# Each pair is a map from the predictor's rows, and the precision of each mapped value.
Information = list[tuple[sparse.csr_array, np.ndarray]]


class Model(Protocol):
    """What the sampler needs of a model."""

    program: str
    hierarchy: Hierarchy
    prior: Prior
    n_latent: int

    def stan_data(self, predictor: np.ndarray | None) -> dict[str, Any]:
        """The likelihood's data. The predictor at the mode, once known, may tune quadrature."""

    def information(self, predictor: np.ndarray) -> Information:
        """Roughly, the likelihood's curvature in the predictor."""


def selector(rows: np.ndarray, n_rows: int, loading: Any = 1.0) -> sparse.csr_array:
    """The map that picks these rows of the predictor."""
    values = np.broadcast_to(loading, rows.shape).astype(float)
    return sparse.csr_array((values, rows, np.arange(len(rows) + 1)), shape=(len(rows), n_rows))


def stan_csr(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
    return {
        f"{name}_size": matrix.nnz,
        f"{name}_values": matrix.data,
        f"{name}_columns": matrix.indices + 1,
        f"{name}_starts": matrix.indptr + 1,
    }


def correlation_roots(angles: np.ndarray, size: int) -> np.ndarray:
    """Cholesky factors from inverse tanh partial correlations, as in the Stan programs."""
    partial = np.broadcast_to(np.eye(size), (*angles.shape[:-1], size, size)).copy()
    partial[(..., *np.tril_indices(size, -1))] = np.tanh(angles)
    remaining = np.sqrt(np.cumprod(1 - partial**2, axis=-1))
    partial[..., 1:] *= remaining[..., :-1]
    return partial


@dataclass(frozen=True)
class Point:
    """Stan's `global` (standardised coefficients, log SDs, angles) and `effects`."""

    global_: np.ndarray
    effects: np.ndarray


class Space:
    """A model's parameters as Stan holds them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.hierarchy = hierarchy = model.hierarchy
        self.to_raw = np.linalg.inv(standardiser(hierarchy))
        self.n_coefficients = hierarchy.n_coefficients
        self.n_effects = hierarchy.n_columns - self.n_coefficients
        self.log_sds = slice(self.n_coefficients, self.n_coefficients + len(hierarchy.sd_names))
        self.n_global = self.log_sds.stop + len(hierarchy.correlation_names)
        self.matrix = hierarchy.matrix @ sparse.block_diag(
            [sparse.csr_array(self.to_raw), sparse.eye_array(self.n_effects)], format="csr"
        )
        self.prior_map = model.prior.combination @ self.to_raw
        self.log_scales = [
            hierarchy.coefficients[name].start + at
            for name, part in hierarchy.parts.items()
            for at in hierarchy.designs[name].constant
            if part.is_log_scale
        ]
        self.scales = np.r_[self.log_scales, self.log_sds].astype(int)

    def start(self) -> Point:
        """The default priors' centres, which follow the data."""
        global_ = np.zeros(self.n_global)
        for name, part in self.hierarchy.parts.items():
            own = global_[self.hierarchy.coefficients[name]]
            own[self.hierarchy.designs[name].constant] = part.prior.location
        global_[self.log_sds] = np.log(0.4 * self.model.prior.sd_scale)
        return Point(global_, np.zeros(self.n_effects))

    def natural(self, global_: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Raw coefficients, SDs and correlations, for any number of draws."""
        angles, correlations = global_[..., self.log_sds.stop :], [global_[..., :0]]
        for block in self.hierarchy.blocks:
            lower = np.tril_indices(len(block.terms), -1)
            own, angles = np.split(angles, [len(lower[0])], axis=-1)
            root = correlation_roots(own, len(block.terms))
            correlations.append((root @ root.mT)[(..., *lower)])
        return (
            global_[..., : self.n_coefficients] @ self.to_raw.T,
            np.exp(global_[..., self.log_sds]),
            np.concatenate(correlations, axis=-1),
        )

    def _columns(self, point: Point) -> np.ndarray:
        return np.r_[point.global_[: self.n_coefficients], point.effects]

    def predictor(self, point: Point) -> np.ndarray:
        return self.matrix @ self._columns(point) + self.hierarchy.offset

    @cached_property
    def _fixed_data(self) -> dict[str, Any]:
        hierarchy, prior = self.hierarchy, self.model.prior
        return stan_csr("design", self.matrix) | {
            "n_coefficients": self.n_coefficients,
            "n_blocks": len(hierarchy.blocks),
            "block_levels": [len(block.levels) for block in hierarchy.blocks],
            "block_terms": [len(block.terms) for block in hierarchy.blocks],
            "n_effects": self.n_effects,
            "n_correlations": len(hierarchy.correlation_names),
            "n_latent": self.model.n_latent,
            "n_rows": hierarchy.n_rows,
            "design_offset": hierarchy.offset,
            "prior_map": self.prior_map,
            "prior_location": prior.location,
            "prior_scale": prior.scale,
            "sd_prior_scale": prior.sd_scale,
            "lkj_shape": LKJ_SHAPE,
            "huang_wand": int(prior.huang_wand),
            "n_global": self.n_global,
        }

    def stan_data(self, point: Point, near_mode: bool = True) -> dict[str, Any]:
        """All of a program's data, in coordinates whose origin is the point."""
        conditionals, precision = self._eliminate(point)
        precision += self.prior_map.T @ (self.prior_map / self.model.prior.scale[:, None] ** 2)
        root = np.zeros((self.n_global, self.n_global))
        root[: self.n_coefficients, : self.n_coefficients] = inverse_root(precision, 1e-3)
        levels = [len(block.levels) for block in self.hierarchy.blocks]
        sizes = np.array([len(block.terms) for block in self.hierarchy.blocks], int)
        sample = np.r_[np.repeat(levels, sizes), np.repeat(levels, sizes * (sizes - 1) // 2)]
        root[self.n_coefficients :, self.n_coefficients :] = np.diag(1 / np.sqrt(sample))

        columns = self._columns(point)
        coupling = sparse.vstack(
            [sparse.csr_array((0, len(columns))), *(c.coupling for c in conditionals)], format="csr"
        )
        cross = coupling[:, self.n_coefficients :]
        information = _joined([c.information_entries() for c in conditionals])
        pull = _joined([c.precision() @ columns[c.block.columns] for c in conditionals])
        return (
            self._fixed_data
            | self.model.stan_data(self.predictor(point) if near_mode else None)
            | stan_csr("cross", cross)
            | {
                "global_centre": point.global_,
                "global_root": root,
                "n_warped": 0,
                "warped": [],
                "information_size": len(information),
                "information": information,
                "information_slope": self._information_slope(point, conditionals),
                "pull": pull + cross @ point.effects,
                "pull_slope": coupling[:, : self.n_coefficients].toarray(),
            }
        )

    def _eliminate(self, point: Point) -> tuple[list["_Conditional"], np.ndarray]:
        """Each block given the earlier ones, and the precision left for the coefficients."""
        n_columns = self.hierarchy.n_columns
        maps, weights = zip(*self.model.information(self.predictor(point)), strict=True)
        mapped = sparse.vstack(maps, format="csr") @ self.matrix
        joint = (mapped.T @ (sparse.diags_array(np.concatenate(weights)) @ mapped)).tocsr()
        covariances = self.hierarchy.covariances(*self.natural(point.global_)[1:])
        conditionals = []
        for block, covariance in zip(self.hierarchy.blocks[::-1], covariances[::-1], strict=True):
            own = joint[block.columns, block.columns]
            coupling = joint[block.columns, : block.start]
            conditional = _Conditional(block, _by_level(own, block), np.linalg.inv(covariance))
            entries = own.tocoo()
            if np.all((entries.row - entries.col) % len(block.levels) == 0):
                solved = conditional.precision(power=-1) @ coupling
                joint = joint[: block.start, : block.start] - coupling.T @ solved
            else:
                # A crossed grouping has tied this one's levels together.
                prior = np.kron(conditional.prior, np.eye(len(block.levels)))
                solved = sparse.csr_array(np.linalg.solve(own + prior, coupling.toarray()))
                joint = joint[: block.start, : block.start] - coupling.T @ solved
                coupling = conditional.precision() @ solved
            coupling.resize((coupling.shape[0], n_columns))
            conditionals.append(replace(conditional, coupling=coupling))
        return conditionals[::-1], joint.toarray()

    def _information_slope(self, point: Point, conditionals: list["_Conditional"]) -> np.ndarray:
        """How the data's precision for each group term follows the model's scale parameters.

        Without it the mode would underestimate those scales, as maximum likelihood does.
        """
        step = 0.05
        slope = np.zeros((len(self.hierarchy.sd_names), self.n_coefficients))
        for at in self.log_scales if conditionals else ():
            moved = replace(point, global_=point.global_ + step * (np.arange(self.n_global) == at))
            pairs = zip(conditionals, self._eliminate(moved)[0], strict=True)
            slope[:, at] = _joined([old.log_gain_to(new) for old, new in pairs]) / step
        return slope


def inverse_root(precision: np.ndarray, floor: float) -> np.ndarray:
    """A root of the covariance, with the precision's eigenvalues held above a floor."""
    values, vectors = np.linalg.eigh((precision + precision.T) / 2)
    return (vectors / np.sqrt(np.maximum(np.abs(values), floor))) @ vectors.T


@dataclass(frozen=True)
class _Conditional:
    block: Block
    data: np.ndarray  # levels x terms x terms
    prior: np.ndarray
    coupling: Any = None

    def information_entries(self) -> np.ndarray:
        return self.data[(slice(None), *np.tril_indices(len(self.prior)))].T.ravel()

    def precision(self, power: int = 1) -> sparse.csr_array:
        values = np.linalg.matrix_power(self.data + self.prior, power)
        level, i, j = np.indices(values.shape).reshape(3, -1)
        size = len(values)
        return sparse.csr_array((values.ravel(), (i * size + level, j * size + level)))

    def log_gain_to(self, other: "_Conditional") -> np.ndarray:
        old, new = (np.einsum("jkk->jk", c.data) + 1e-12 for c in (self, other))
        share = old / (old + np.diag(self.prior))
        return 0.5 * (share * np.log(new / old)).sum(axis=0) / share.sum(axis=0)


def _by_level(own: sparse.csr_array, block: Block) -> np.ndarray:
    terms, levels = block.shape
    stack = np.empty((levels, terms, terms))
    for gap in range(terms):
        entries = own.diagonal(gap * levels).reshape(terms - gap, levels).T
        at = np.arange(terms - gap)
        stack[:, at, at + gap] = stack[:, at + gap, at] = entries
    values, vectors = np.linalg.eigh(stack)
    return (vectors * np.maximum(values, 0)[:, None]) @ vectors.mT


def _joined(pieces: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0), *pieces])
