"""From a user's file to columns of text, indexed by the row numbers that the user sees."""

import csv
from pathlib import Path

import pandas as pd

from stopsum.errors import StopsumError


def read_file(path: Path) -> pd.DataFrame:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            header = next((line for line in file if line.strip()), "")
        frame = pd.read_csv(
            path,
            sep=max(",;\t", key=header.count),
            header=None,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            encoding="utf-8-sig",
        )
    except (OSError, ValueError, csv.Error) as error:
        raise StopsumError(f"{path}: cannot be read as a table ({str(error).strip()}).") from None
    frame.columns = [str(name).strip() for name in frame.iloc[0]]
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise StopsumError(f"{path}, row 1: two columns are named '{repeated}'. Rename one.")
    frame = as_text(frame).iloc[1:]
    return frame[(frame != "").any(axis="columns")]


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Categorical columns of stripped text, with rows numbered from 1."""
    columns = {name: _text_column(column) for name, column in frame.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(frame) + 1))


def _text_column(column: pd.Series) -> pd.Categorical:
    codes, values = pd.factorize(column)
    text = pd.Index(values).astype(str).str.strip()
    if pd.api.types.is_float_dtype(column):
        text = text.str.removesuffix(".0")
    # Code -1, a missing value, picks the empty text at the end.
    merged, labels = pd.factorize(text.append(pd.Index([""], dtype=str)))
    return pd.Categorical.from_codes(merged[codes], labels)
