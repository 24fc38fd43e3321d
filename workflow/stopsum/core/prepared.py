"""A study's checked data, and the CSV files that carry tables between steps."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stopsum import RESULTS_FORMAT
from stopsum.core.design import is_factor
from stopsum.core.files import atomic, read_json, write_json
from stopsum.core.table import natural_order
from stopsum.paths import StudyFiles

# A spreadsheet would run text that starts like this. A leading apostrophe keeps it text.
_FORMULA_START = re.compile(r"^(?=[=@'\t\r]|[-+](?!\d+(\.\d+)?$))")


@dataclass(frozen=True)
class Prepared:
    long: pd.DataFrame
    counts: pd.DataFrame
    record: dict[str, Any]  # the design, the exclusions and the sources


def write_csv(path: Path, frame: pd.DataFrame, float_format: str | None = None) -> None:
    def guarded(text: str) -> str:
        return _FORMULA_START.sub("'", text)

    safe = frame.rename(columns=guarded)
    for name, column in safe.items():
        if not pd.api.types.is_numeric_dtype(column):
            safe[name] = column.astype("category").cat.rename_categories(guarded)
    with atomic(path) as scratch:
        safe.to_csv(scratch, index=False, float_format=float_format, lineterminator="\n")


def read_csv(path: Path, labels: Iterable[str]) -> pd.DataFrame:
    """Reads what write_csv wrote. The columns in `labels` are categorical text."""
    names = [name.removeprefix("'") for name in pd.read_csv(path, nrows=0)]
    labels = [name for name in labels if name in names]
    frame = pd.read_csv(
        path,
        header=0,
        names=names,
        dtype=dict.fromkeys(labels, "category"),
        keep_default_na=False,
        na_values=[""],
    )
    for name in labels:
        column = frame[name].cat
        frame[name] = column.rename_categories(column.categories.astype(str).str.removeprefix("'"))
    return frame


def save_prepared(files: StudyFiles, prepared: Prepared) -> None:
    write_csv(files.long, prepared.long)
    write_csv(files.counts, prepared.counts)
    frames = (prepared.long, prepared.counts)
    labels = sorted({str(name) for f in frames for name, column in f.items() if is_factor(column)})
    stored = {"format_version": RESULTS_FORMAT, "labels": labels}
    write_json(files.data_record, prepared.record | stored)


def load_prepared(files: StudyFiles, factors: dict[str, list[str]]) -> Prepared:
    record = read_json(files.data_record)
    long, counts = (read_csv(path, record["labels"]) for path in (files.long, files.counts))
    for name in record["labels"]:
        holders = [frame for frame in (counts, long) if name in frame]
        seen = holders[0][name].cat.categories
        order = [x for x in factors[name] if x in seen] if name in factors else natural_order(seen)
        for frame in holders:
            frame[name] = frame[name].cat.set_categories(order)
    return Prepared(long, counts, record)
