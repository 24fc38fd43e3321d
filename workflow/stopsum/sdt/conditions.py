"""The design's cells, grouped into the few conditions that a reader can take in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stopsum.core.design import distinct_by, is_factor
from stopsum.sdt.formulas import formulas_of, participant_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

MAX_CONDITIONS = 48
MAX_ROCS = 12


@dataclass(frozen=True)
class Pairing:
    """The cells of one signal condition, and the noise cells that it is judged against."""

    label: str
    signal: np.ndarray
    noise: np.ndarray


def predictor_columns(study: SdtStudy, parts: Sequence[str] | None = None) -> list[str]:
    formulas = [f for part, f in formulas_of(study).items() if parts is None or part in parts]
    return list(dict.fromkeys(column for formula in formulas for column in formula.fixed_columns))


def conditions(
    frame: pd.DataFrame, columns: Sequence[str], most: int = MAX_CONDITIONS
) -> tuple[list[str], np.ndarray]:
    """Labels, and each row's condition. The last factors are pooled until few enough are left."""
    factors = [column for column in dict.fromkeys(columns) if is_factor(frame[column])]
    while len((found := distinct_by(frame, factors))[0]) > most:
        factors.pop()
    return labels_of(frame[factors].iloc[found[0]]), found[1]


def labels_of(rows: pd.DataFrame) -> list[str]:
    return [
        ", ".join(f"{column} {level}" for column, level in row.dropna().items()) or "all"
        for _, row in rows.iterrows()
    ]


def people(study: SdtStudy, model: SdtModel) -> tuple[list[str], np.ndarray]:
    """Their names, and each cell's person."""
    columns = list(participant_of(study))
    first, person = distinct_by(model.cells, columns)
    rows = model.cells[columns].iloc[first].to_numpy()
    return [":".join(row) or "all" for row in rows], person


def pairings(study: SdtStudy, model: SdtModel) -> list[Pairing]:
    """A signal condition's noise is that of the same people, at the same levels of the factors."""
    stimulus, signals, cells = study.data.shown.column, model.signals, model.cells
    varying = [c for c in (stimulus, *predictor_columns(study)) if signals[c].nunique() > 1]
    labels, condition = conditions(signals, varying, MAX_ROCS)
    is_noise, person = ~cells.index.isin(signals.index), people(study, model)[1]
    shared = [c for c in varying if c != stimulus and is_factor(cells[c])]
    shared = [c for c in shared if cells[c][is_noise].notna().all()]
    found = []
    for at, label in enumerate(labels):
        signal = signals.index[condition == at].to_numpy()
        matches = is_noise & np.isin(person, person[signal])
        for column in shared:
            matches &= cells[column].isin(cells[column].iloc[signal].unique()).to_numpy()
        found.append(Pairing(label, signal, np.flatnonzero(matches)))
    return found


def summing(groups: Sequence[np.ndarray], n_cells: int) -> sparse.csr_array:
    """The map that adds up the cells of each group."""
    starts = np.cumsum([0, *map(len, groups)])
    members = np.concatenate(groups)
    return sparse.csr_array((np.ones(len(members)), members, starts), shape=(len(groups), n_cells))
