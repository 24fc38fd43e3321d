"""From a user's file to columns of text, indexed by the row numbers that the user sees."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from stopsum.core import formats, limits
from stopsum.core.delimited import HEAD, Row, header_at, text_rows
from stopsum.core.numerals import Notation
from stopsum.core.schema import Source
from stopsum.core.spelling import by_fold, cleaned, folded
from stopsum.errors import StopsumError

CHUNK = 2_000  # rows


@dataclass(frozen=True)
class Sheet:
    frame: pd.DataFrame  # categorical text
    header: list[str]  # the file's own column names, those that were not asked for included
    notation: Notation


def read_file(path: Path, source: Source | None = None, names: Sequence[str] = ()) -> Sheet:
    """Those of the named columns that the file has, in any letter case; by default, all."""
    source = source or Source(path=str(path))
    with formats.library_errors(path):
        limits.enforce(path.stat().st_size, limits.FILE_BYTES, path, "bytes")
        if read := formats.FRAME_READERS.get(path.suffix.lower()):
            frame = read(path, source)
            limits.enforce(len(frame), limits.ROWS, path, "rows")
            header = [cleaned(str(name)) for name in frame.columns]
            places = _places(header, names, str(path))
            frame = frame.iloc[:, list(places.values())].set_axis(list(places), axis="columns")
            return Sheet(as_text(frame), header, Notation(source.decimal, stores_numbers=True))
        if formats.is_workbook(path):
            return _from_rows(iter(formats.workbook_rows(path, source)), None, path, source, names)
        return _from_rows(*text_rows(path, source, names), path, source, names)


def _places(header: list[str], names: Sequence[str], where: str) -> dict[str, int]:
    """Where each name is in the header. An exact spelling goes before one in another case."""
    limits.enforce(len(header), limits.COLUMNS, where, "columns")
    if not names:
        return {name: at for at, name in enumerate(header) if name}
    spellings, places = by_fold(header), {}
    for name in filter(None, names):
        fits = [name] if name in header else spellings.get(folded(name), [])
        found = [at for at, column in enumerate(header) if column in fits] if fits else []
        if len(found) > 1:
            raise StopsumError(
                f"{where}: columns {found[0] + 1} and {found[1] + 1} are both named '{name}'. "
                "Rename one."
            )
        if found:
            places[name] = found[0]
    return places


def _from_rows(
    rows: Iterator[Row], separator: str | None, path: Path, source: Source, names: Sequence[str]
) -> Sheet:
    head = list(islice(rows, max(HEAD, source.header_row or 0)))
    if not any(cell.strip() for row in head for cell in row):
        raise StopsumError(f"{path}: the file is empty.")
    at = source.header_row - 1 if source.header_row else header_at(head, names)[1]
    if at >= len(head):
        raise StopsumError(f"{path}: header_row is {at + 1}, but the file has {len(head)} rows.")
    header = [cleaned(name) for name in head[at]]
    places = _places(header, names, f"{path}, row {at + 1}")
    body = _data_rows(chain(head[at + 1 :], rows), head[at], at + 2, path)
    numbers: list[int] = []
    codes: dict[str, list[int]] = {name: [] for name in places}
    seen: dict[str, dict[str, int]] = {name: {} for name in places}
    while chunk := list(islice(body, CHUNK)):
        numbers += [number for number, _ in chunk]
        for name, place in places.items():
            known = seen[name]
            codes[name] += [known.setdefault(row[place], len(known)) for _, row in chunk]
    columns = {name: recoded(np.array(codes.pop(name), int), seen[name]) for name in places}
    hint = separator == ";" or any(re.fullmatch(r"-?\d+,\d+", c) for row in head for c in row)
    notation = Notation(source.decimal, stores_numbers=not separator, hints_at_commas=hint)
    return Sheet(pd.DataFrame(columns, index=np.array(numbers, int)), header, notation)


def _data_rows(
    rows: Iterable[Row], header: Row, first: int, path: Path
) -> Iterator[tuple[int, Row]]:
    """Without blank rows, or the header again where files were pasted together."""
    width = len(header)
    for number, row in enumerate(rows, first):
        if len(row) < width:
            row += [""] * (width - len(row))
        elif len(row) > width and "".join(row[width:]).strip():
            raise StopsumError(
                f"{path}, row {number}: has {len(row)} cells, but the header in row {first - 1} "
                f"has {width}. A value that holds the separator, such as a decimal comma, needs "
                "quotes, and R's row names need a header. If the header or the separator was "
                "misjudged, give it as {path: ..., header_row: N} or with 'separator: NAME'."
            )
        if "".join(row).strip() not in ("", "```") and row != header:
            yield number, row


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Categorical columns of cleaned text, with rows numbered from 1."""
    columns = {name: _text_column(column) for name, column in frame.items()}
    return pd.DataFrame(columns, index=pd.RangeIndex(1, len(frame) + 1))


def _text_column(column: pd.Series) -> pd.Categorical:
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # lists or tables inside cells
        codes, values = np.zeros(len(column), int), pd.Index(["(nested)"])
    is_single = values.dtype == np.float32  # whose digits a Python float would pad with noise
    texts = map(formats.cell_text, values.to_numpy() if is_single else values.tolist())
    # Code -1, a missing value, picks the empty text at the end.
    return recoded(codes, [*texts, ""])


def recoded(codes: np.ndarray, texts: Iterable[str]) -> pd.Categorical:
    """The column whose row has texts[code]. Texts that are equal when cleaned become one."""
    merged, labels = pd.factorize(np.array([cleaned(text) for text in texts], object))
    return pd.Categorical.from_codes(merged[codes], pd.Index(labels, dtype=str))
