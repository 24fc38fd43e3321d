"""From a text file to its rows of cells, and finding the header among rows."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from stopsum.core import limits
from stopsum.core.schema import Source
from stopsum.core.spelling import cleaned, folded
from stopsum.errors import StopsumError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
HEAD = 200  # rows that are searched for the header
NO_QUOTES = (
    "If quotation marks are ordinary text in this file, give it as {path: ..., quotes: false}."
)

Row = list[str]


def _open_zip(path: Path, mode: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise StopsumError(f"{path}: holds {len(names)} files, not one table. Unpack it.")
        return archive.open(names[0])


OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def read_text(path: Path, encoding: str) -> bytes:
    """The file's text as UTF-8, which takes the least memory."""
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            raw = file.read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as e:
        raise StopsumError(f"{path}: cannot be read ({e}).") from None
    limits.enforce(len(raw), limits.FILE_BYTES, path, "bytes when unpacked")
    advice = (
        "Save it as UTF-8, or give it as {path: ..., encoding: utf-16} (EyeLink, E-Prime, "
        "Excel's Unicode text) or with 'encoding: cp1252' (Western Windows)."
    )
    try:
        text = raw.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = len((raw[: getattr(error, "start", 0)] + b".").splitlines())
        raise StopsumError(f"{path}, row {line}: not {encoding.upper()} text. {advice}") from None
    if (at := text.find(b"\0")) >= 0:
        line = len(text[: at + 1].splitlines())
        raise StopsumError(f"{path}, row {line}: has a NUL byte, so it is not plain text. {advice}")
    limits.enforce(max(text.count(b"\n"), text.count(b"\r")) - 1, limits.ROWS, path, "rows")
    return text


def header_at(head: list[Row], names: Collection[str]) -> tuple[int, int]:
    """How many of the names the likeliest header has, and its place.

    Where no row has any, it is the first row that is about as full as the fullest.
    """
    wanted = {folded(name) for name in names if not name.isdigit()}
    found = [len(wanted.intersection(folded(cleaned(cell)) for cell in row)) for row in head]
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if any(found):
        return max(found), max(range(len(head)), key=lambda at: found[at])
    # R and pandas leave the corner above the row names empty.
    filled = [n + (n > 1 and not row[0].strip()) for n, row in zip(filled, head, strict=True)]
    return 0, next((at for at, n in enumerate(filled) if n > 0.75 * max(filled)), 0)


def text_rows(path: Path, source: Source, names: Collection[str]) -> tuple[Iterator[Row], str]:
    """The rows, and the separator between their cells."""
    text = read_text(path, source.encoding)
    csv.field_size_limit(limits.FILE_BYTES)  # cells may hold JSON

    def reader(separator: str, size: int | None = None) -> Any:
        return csv.reader(
            io.TextIOWrapper(io.BytesIO(text[:size]), "utf-8", "ignore", newline=""),
            delimiter=separator,
            skipinitialspace=True,
            quoting=csv.QUOTE_MINIMAL if source.quotes else csv.QUOTE_NONE,
        )

    def fit(separator: str) -> tuple[int, bool, int, int]:
        head = list(islice(reader(separator, 500_000), 50))
        widths = Counter(len(row) for row in head if len(row) > 1)
        rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
        # Spaces also occur in titles and names, so they are the last resort.
        named = header_at(head, names)[0] - (separator == " ")
        return max(named, 0), separator != " " and rows > 1, rows, width

    separator = SEPARATORS[source.separator] if source.separator else None
    separator = separator or max(SEPARATORS.values(), key=fit)
    return _checked(reader(separator), path, separator), separator


def _checked(reader: Any, path: Path, separator: str) -> Iterator[Row]:
    """Refuses a stray quotation mark, which would silently swallow the rows up to the next."""
    line = width = 0
    for number, row in enumerate(reader, 1):
        if (breaks := reader.line_num - line - 1) and width > 1:
            cell = max(row, key=lambda cell: cell.count("\n") + cell.count("\r"))
            swallowed = sum(bool(part.strip()) for part in cell.splitlines()[1:])
            inside = cell.count(separator)
            if inside >= width - 1 and (len(row) < width or inside == swallowed * (width - 1)):
                raise StopsumError(
                    f"{path}, row {number}: a quotation mark opens a cell that runs over the next "
                    f"{breaks:,} rows. {NO_QUOTES}"
                )
        line, width = reader.line_num, len(row) or width
        yield row
