"""Workbooks, Parquet, R data, SPSS and Stata, each through its library."""

import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from stopsum.core import limits
from stopsum.core.schema import Source
from stopsum.core.spelling import respelt
from stopsum.errors import StopsumError, did_you_mean

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def is_workbook(path: Path) -> bool:
    """EyeLink names its tab-separated reports .xls."""
    if path.suffix.lower() not in WORKBOOKS:
        return False
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return str(value).removesuffix(".0")


@contextmanager
def library_errors(path: Path) -> Iterator[None]:
    """Each library has its own errors for a damaged file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about R classes, such as tibbles, that are frames
            yield
    except (StopsumError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise StopsumError(
            f"{path}: cannot be read as a {path.suffix} file ({cause}). Export it again."
        ) from None


def _chosen(path: Path, source: Source, names: Sequence[str], what: str) -> str:
    if not names:
        raise StopsumError(f"{path}: holds no {what} with data.")
    listed = ", ".join(f"'{name}'" for name in names)
    if not source.table:
        if len(names) > 1:
            raise StopsumError(
                f"{path}: has the {what}s {listed}. Give it as {{path: ..., table: NAME}}."
            )
        return names[0]
    (name,) = respelt([source.table], names)
    if name not in names:
        raise StopsumError(
            f"{path}: has no {what} '{name}', only {listed}.{did_you_mean(name, names)}"
        )
    return name


def workbook_rows(path: Path, source: Source) -> list[list[str]]:
    from python_calamine import CalamineWorkbook, CellError

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.enforce(size, limits.FILE_BYTES, path, "bytes when unpacked")
    with CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        if not source.table and len(names) > 1:
            names = [name for name in names if book.get_sheet_by_name(name).height]
        sheet = book.get_sheet_by_name(_chosen(path, source, names, "sheet"))
        return [
            [cell.value if isinstance(cell, CellError) else cell_text(cell) for cell in row]
            for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
        ]


def _parquet(path: Path, source: Source) -> pd.DataFrame:
    # With pyarrow installed, every step's import of pandas would be slower.
    import polars

    rows = polars.scan_parquet(path, glob=False).select(polars.len()).collect().item()
    limits.enforce(rows, limits.ROWS, path, "rows")
    columns = {
        column.name: (column if column.dtype.is_float() else column.cast(str)).to_numpy()
        for column in polars.read_parquet(path, glob=False)
        if not column.dtype.is_nested() and column.dtype != polars.Binary
    }
    return pd.DataFrame(columns)


def r_data(path: Path, source: Source) -> pd.DataFrame:
    import rdata

    read = rdata.read_rds if path.suffix.lower() == ".rds" else rdata.read_rda
    content = read(path, default_encoding=source.encoding)
    objects = content if isinstance(content, dict) else {path.stem: content}
    frames = {str(name): x for name, x in objects.items() if isinstance(x, pd.DataFrame)}
    return frames[_chosen(path, source, list(frames), "data frame")]


def _spss_or_stata(path: Path, source: Source) -> pd.DataFrame:
    import pyreadstat

    read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    frame, about = read(str(path), row_limit=limits.ROWS + 1)
    for name, labels in about.variable_value_labels.items() if source.value_labels else ():
        # A scale with labels on its ends alone is still numbers.
        if frame[name].dropna().isin(list(labels)).all():
            frame[name] = frame[name].map(labels)
    return frame


FRAME_READERS: dict[str, Callable[[Path, Source], pd.DataFrame]] = {
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys((".rds", ".rda", ".rdata"), r_data),
    **dict.fromkeys((".sav", ".zsav", ".dta"), _spss_or_stata),
}
