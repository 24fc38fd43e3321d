"""Terms that no amount of sampling could tell apart."""

import numpy as np

from stopsum.core.design import is_factor, varies_within
from stopsum.core.hierarchy import Hierarchy


def unidentified(hierarchy: Hierarchy) -> list[str]:
    """A reason for each term that the data cannot identify."""
    problems = []
    for name, design in hierarchy.designs.items():
        frame, formula = hierarchy.distinct[name], hierarchy.parts[name].formula
        problems += [
            f"{name}: '{column}' has only the level '{frame[column].iloc[0]}' in the rows that "
            "this formula applies to. Remove it from the formula."
            for column in formula.predictors
            if is_factor(frame[column]) and len(frame[column].cat.categories) < 2
        ]
        if aliased := aliased_columns(design.matrix(frame), design.names):
            problems.append(
                f"{name}: {', '.join(aliased)} cannot be estimated, because no row informs it or "
                "the other terms already determine it. Remove the term, or merge levels."
            )
    for block in hierarchy.blocks:
        if len(block.levels) < 2:
            problems.append(f"'{block.name}' has one level, so it cannot be a grouping.")
            continue
        for name in block.designs:
            part, frame = hierarchy.parts[name], hierarchy.distinct[name]
            terms, level = part.formula.groups[block.grouping], block.level_of(frame)
            problems += [
                f"{name}: '{column}' never changes within one {block.name}, so its effect cannot "
                f"vary by {block.name}. Remove it from the group term."
                for column in dict.fromkeys(v.column for term in terms for v in term)
                if () in terms and not varies_within(frame, column, level)
            ]
    return problems


def aliased_columns(matrix: np.ndarray, names: list[str]) -> list[str]:
    """The columns that earlier ones determine."""
    norms = np.linalg.norm(matrix, axis=0)
    reduced = np.linalg.qr(matrix / np.where(norms > 0, norms, 1), mode="r")
    basis = np.empty((len(reduced), 0))
    aliased = []
    for name, column in zip(names, reduced.T, strict=True):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # a second pass removes the first one's rounding
        if np.linalg.norm(rest) < 1e-9:
            aliased.append(f"'{name}'")
        else:
            basis = np.c_[basis, rest / np.linalg.norm(rest)]
    return aliased
