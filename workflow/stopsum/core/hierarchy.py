"""A model's linear predictors: their coefficients, group effects and priors, in one matrix.

Columns are the coefficients and then the group effects (by block, then term, then level). A
block is the terms of one grouping, which are correlated. Rows are each part's distinct rows,
and last of all a row that is always zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from stopsum.core.design import Design, distinct_by, distinct_rows
from stopsum.core.formula import Formula, Grouping


@dataclass(frozen=True)
class DefaultPrior:
    """Normal priors for a part. Numeric predictors count per SD, about their means."""

    location: float = 0.0
    intercept_scale: float = 2.5
    slope_scale: float = 1.5
    group_scale: float = 1.0


@dataclass(frozen=True)
class Part:
    """One linear predictor, over the rows of a frame."""

    name: str
    frame: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(index=[0]))
    formula: Formula = field(default_factory=Formula)
    prior: DefaultPrior = DefaultPrior()
    offset: np.ndarray | None = None
    owner: str = ""  # the part that results list it under, if not its own name
    label: str = ""  # what results call it there
    is_log_scale: bool = False  # the log of an SD or the like

    @property
    def public_name(self) -> str:
        return self.owner or self.name

    def term_name(self, column: str) -> str:
        if not self.label:
            return column
        return self.label if self.formula == Formula() else f"{self.label}: {column}"


@dataclass(frozen=True)
class Block:
    grouping: Grouping
    levels: pd.MultiIndex
    designs: dict[str, Design]  # by part
    start: int  # its first column

    @property
    def name(self) -> str:
        return ":".join(self.grouping)

    @cached_property
    def terms(self) -> list[tuple[str, str]]:
        return [(part, name) for part, design in self.designs.items() for name in design.names]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.terms), len(self.levels)

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.terms) * len(self.levels))

    @property
    def level_names(self) -> list[str]:
        return [":".join(level) for level in self.levels]

    def level_of(self, frame: pd.DataFrame) -> np.ndarray:
        """Each row's level, or -1 for one that the model has not seen."""
        return self.levels.get_indexer(pd.MultiIndex.from_frame(frame[list(self.grouping)]))


class Hierarchy:
    def __init__(
        self, parts: Sequence[Part], coding: str = "treatment", correlated: bool = True
    ) -> None:
        """With `correlated` off, only the terms of one owner share a block."""
        self.parts = {part.name: part for part in parts}
        self.designs = {part.name: Design(part.formula.terms, part.frame, coding) for part in parts}
        self.coefficients: dict[str, slice] = {}
        self.n_coefficients = 0
        for name, design in self.designs.items():
            start, self.n_coefficients = (
                self.n_coefficients,
                self.n_coefficients + len(design.names),
            )
            self.coefficients[name] = slice(start, self.n_coefficients)
        self.blocks = self._blocks(coding, correlated)
        self.n_columns = self.blocks[-1].columns.stop if self.blocks else self.n_coefficients

        self.row_of: dict[str, np.ndarray] = {}  # from a row of the part's frame
        self.distinct: dict[str, pd.DataFrame] = {}
        offsets = []
        self.zero_row = 0
        for part in parts:
            offset = np.zeros(len(part.frame)) if part.offset is None else part.offset
            keys = [*(part.frame[column] for column in part.formula.columns), offset]
            first, row = distinct_rows(keys, len(part.frame))
            self.row_of[part.name] = self.zero_row + row
            self.distinct[part.name] = part.frame.iloc[first]
            offsets.append(offset[first])
            self.zero_row += len(first)
        self.offset = np.concatenate([*offsets, [0.0]])
        self.n_rows = len(self.offset)

    def _blocks(self, coding: str, correlated: bool) -> list[Block]:
        members: dict[tuple[Grouping, str], list[Part]] = {}
        for part in self.parts.values():
            for grouping in part.formula.groups:
                key = (grouping, "" if correlated else part.public_name)
                members.setdefault(key, []).append(part)
        found = []
        for (grouping, _), parts in members.items():
            columns = list(grouping)
            seen = pd.concat([part.frame[columns] for part in parts])
            levels = pd.MultiIndex.from_frame(seen.iloc[distinct_by(seen, columns)[0]].astype(str))
            designs = {p.name: Design(p.formula.groups[grouping], p.frame, coding) for p in parts}
            found.append((grouping, levels, designs))
        blocks: list[Block] = []
        # The sampler conditions each block on the earlier ones, which suits coarse ones first.
        for grouping, levels, designs in sorted(found, key=lambda block: len(block[1])):
            start = blocks[-1].columns.stop if blocks else self.n_coefficients
            blocks.append(Block(grouping, levels, designs, start))
        return blocks

    def row(self, part: str) -> int:
        """The row of a part that is one number."""
        return int(self.row_of[part][0])

    def row_or_zero(self, part: str) -> int:
        """A part that the model lacks is zero."""
        return self.row(part) if part in self.parts else self.zero_row

    def matrix_for(self, part: str, frame: pd.DataFrame) -> sparse.csr_array:
        """From coefficients and group effects to a part's value on any rows, less its offset.

        A group that the model has not seen has effects of zero.
        """
        fixed = self.designs[part].matrix(frame)
        values = [fixed]
        columns = [np.broadcast_to(np.r_[self.coefficients[part]], fixed.shape)]
        for block in self.blocks:
            if part in block.designs:
                level = block.level_of(frame)[:, None]
                terms = [at for at, term in enumerate(block.terms) if term[0] == part]
                values.append(block.designs[part].matrix(frame) * (level >= 0))
                columns.append(block.start + np.array(terms) * len(block.levels) + level)
        value, column = np.hstack(values), np.hstack(columns)
        used = value != 0
        starts = np.r_[0, used.sum(axis=1).cumsum()]
        return sparse.csr_array(
            (value[used], column[used], starts), shape=(len(frame), self.n_columns)
        )

    @cached_property
    def matrix(self) -> sparse.csr_array:
        pieces = [self.matrix_for(name, frame) for name, frame in self.distinct.items()]
        return sparse.vstack([*pieces, sparse.csr_array((1, self.n_columns))], format="csr")

    def predictor(self, values: np.ndarray) -> np.ndarray:
        """Every row, from a vector of all columns or from a draws-by-columns matrix."""
        return (self.matrix @ values.T).T + self.offset

    def typical(self, part: str, frame: pd.DataFrame, coefficients: np.ndarray) -> np.ndarray:
        """A part's value, draws by rows, with group effects at zero and no offset."""
        return coefficients[..., self.coefficients[part]] @ self.designs[part].matrix(frame).T

    @cached_property
    def coefficient_names(self) -> list[tuple[str, str]]:
        """The part and term of each coefficient, as in parameters.csv."""
        return [
            (part.public_name, part.term_name(column))
            for part in self.parts.values()
            for column in self.designs[part.name].names
        ]

    def term_names(self, block: Block) -> list[tuple[str, str]]:
        return [
            (self.parts[part].public_name, self.parts[part].term_name(column))
            for part, column in block.terms
        ]

    @cached_property
    def sd_names(self) -> list[tuple[str, str]]:
        return [
            (part, f"sd({term} | {block.name})")
            for block in self.blocks
            for part, term in self.term_names(block)
        ]

    @cached_property
    def correlation_names(self) -> list[tuple[str, str]]:
        """Each block's lower triangle, row by row."""
        names = []
        for block in self.blocks:
            terms = [" ".join(term) for term in self.term_names(block)]
            for i, j in zip(*np.tril_indices(len(terms), -1), strict=True):
                names.append(("groups", f"cor({terms[j]}, {terms[i]} | {block.name})"))
        return names

    @cached_property
    def effect_names(self) -> list[str]:
        return [
            f"{part} {term} | {block.name}[{level}]"
            for block in self.blocks
            for part, term in self.term_names(block)
            for level in block.level_names
        ]

    @cached_property
    def population_names(self) -> list[tuple[str, str]]:
        return self.coefficient_names + self.sd_names + self.correlation_names

    @cached_property
    def population_labels(self) -> list[str]:
        """As a study file spells them: "part term"."""
        return [" ".join(name) for name in self.population_names]

    def split(self, population: np.ndarray) -> list[np.ndarray]:
        """The coefficients, the SDs and the correlations."""
        return np.split(population, np.cumsum([self.n_coefficients, len(self.sd_names)]))

    def covariances(self, sds: np.ndarray, correlations: np.ndarray) -> list[np.ndarray]:
        """Each block's covariance, for one draw or for many, in the order of the names above."""
        matrices = []
        for block in self.blocks:
            size = len(block.terms)
            rows, columns = np.tril_indices(size, -1)
            matrix = np.tile(np.eye(size), (*sds.shape[:-1], 1, 1))
            own, correlations = np.split(correlations, [len(rows)], axis=-1)
            matrix[..., rows, columns] = matrix[..., columns, rows] = own
            own, sds = np.split(sds, [size], axis=-1)
            matrices.append(matrix * (own[..., None, :] * own[..., None]))
        return matrices

    def draw_effects(self, covariances: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
        """Group effects for new members of every group."""
        drawn = [
            rng.multivariate_normal(np.zeros(len(covariance)), covariance, len(block.levels)).T
            for block, covariance in zip(self.blocks, covariances, strict=True)
        ]
        return np.concatenate([np.empty(0), *(effects.ravel() for effects in drawn)])
