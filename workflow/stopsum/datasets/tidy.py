"""From a study's source to its rows."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from stopsum.core import limits
from stopsum.core.files import sha256_of
from stopsum.core.reading import Sheet, as_text, read_file, recoded
from stopsum.core.schema import Source, Span, Study
from stopsum.core.spelling import folded, respelt
from stopsum.core.table import Table, absent, stop_on
from stopsum.datasets.download import Download
from stopsum.datasets.patterns import PLACEHOLDER, matching_files
from stopsum.datasets.registry import dataset, datasets_of, downloads_of, local_files
from stopsum.datasets.vocabulary import vocabulary_of
from stopsum.errors import StopsumError, collect, did_you_mean


@cache
def tidy_tables(name: str) -> dict[str, pd.DataFrame]:
    """A data set's adapter is the function of its name."""
    entry = dataset(name)
    if entry.simulated:
        from stopsum.datasets import simulated

        return getattr(simulated, name)()
    from stopsum.datasets import public

    return getattr(public, name)(*entry.bundled_paths, *(file.fetch() for file in entry.files))


def read_sources(study: Study) -> dict[str, Table]:
    tables = collect(lambda key: read_source(study, key), study.data.sources)
    for name, span in study.data.spans.items():
        if not any(name in table for table in tables.values()):
            problems = absent([span.start, span.end], *tables.values())
            stop_on(problems or [f"data.spans.{name}: start and end must be in one table."])
    return tables


def read_source(study: Study, key: str) -> Table:
    """The rows of one source of the study's `data` section, as text in the study's spelling."""
    source, vocabulary = study.data.sources[key], vocabulary_of(study)
    if source.dataset:
        tables, name = tidy_tables(source.dataset), source.table or key
        if name not in tables:
            raise StopsumError(
                f"data.{key}: '{source.dataset}' has no table '{name}'. "
                f"It has: {', '.join(tables)}."
            )
        table = Table.join({f"{source.dataset} {name}": as_text(tables[name])})
    else:
        table = read_table(source, study.path.parent, vocabulary.names, f"{study.path}: data.{key}")
    table.id_case, table.declared = study.data.id_case, vocabulary.labels
    for column in table.frame:
        folds = table.id_case == "ignore" and column in vocabulary.ids
        if folds or column in vocabulary.labels:
            text = table.frame[column].array
            labels = map(folded, text.categories) if folds else text.categories
            table.frame[column] = recoded(
                text.codes, respelt(labels, vocabulary.labels.get(column, ()))
            )
    for name, span in study.data.spans.items():
        if span.start in table and span.end in table:
            add_span(table, name, span)
    return table


def read_table(source: Source, folder: Path, names: list[str], where: str) -> Table:
    """The named columns, or all, of a source's files."""
    files: dict[Path, dict[str, str]]
    if source.url and source.sha256:
        files = {Download(source.url, source.sha256).fetch(): {}}
    elif not (files := matching_files(folder, str(source.path))):
        raise StopsumError(f"{where}: {_why_no_file(folder, str(source.path))}")
    _check_distinct(files, where)
    sheets: dict[str, Sheet] = {}
    problems: list[str] = []
    rows = 0
    for path, parts in files.items():
        try:
            sheets[str(path)] = _with_columns(read_file(path, source, names), parts, path)
            rows += len(sheets[str(path)].frame)
        except StopsumError as error:
            problems += error.problems
        limits.enforce(rows, limits.ROWS, where, "rows")
    stop_on(problems[:10] + [f"{where}: more files have problems."] * (len(problems) > 10))
    table = Table.join({name: sheet.frame for name, sheet in sheets.items()})
    table.notations = [sheet.notation for sheet in sheets.values()]
    table.header = list(dict.fromkeys(n for sheet in sheets.values() for n in sheet.header if n))
    if not len(table):
        raise StopsumError(f"{table.name}: has a header, but no row below it.")
    if "*" in str(source.path) and not PLACEHOLDER.search(str(source.path)):
        table.pattern = source.path
    return table


def _why_no_file(folder: Path, pattern: str) -> str:
    path = folder / pattern
    if path.is_dir():
        return f"'{pattern}' is a folder. Name its files, as in {Path(pattern, '*.csv')}."
    if "\\" in pattern:
        return f"no file matches '{pattern}'. Separate folders with /."
    beside = [file.name for file in path.parent.iterdir()] if path.parent.is_dir() else []
    return (
        f"no file matches '{pattern}'.{did_you_mean(path.name, beside)} "
        f"Paths start from {folder.resolve()}."
    )


def _check_distinct(files: dict[Path, dict[str, str]], where: str) -> None:
    if len(files) < 2:
        return
    first, *others = files.values()
    if first and all(parts == first for parts in others):
        found = " and ".join(f"{name} '{value}'" for name, value in first.items())
        raise StopsumError(
            f"{where}: all {len(files)} files give {found}. A placeholder takes the shortest text "
            "that fits, so write out what comes before and after it."
        )
    seen: dict[tuple[str, ...], Path] = {}
    for path, parts in files.items():
        if (twin := seen.setdefault((sha256_of(path), *parts.values()), path)) != path:
            raise StopsumError(f"{where}: {twin} and {path} are copies. Move one away.")


def _with_columns(sheet: Sheet, parts: dict[str, str], path: Path) -> Sheet:
    """Adds the columns that the file's name gives."""
    for name, value in parts.items():
        own = sheet.frame[name].unique() if name in sheet.frame else []
        if others := [text for text in own if text and folded(text) != folded(value)]:
            raise StopsumError(
                f"{path}: its name gives {name} '{value}', but its column '{name}' has "
                f"'{others[0]}'. Give the placeholder another name, or write * to use the column."
            )
        sheet.frame[name] = recoded(np.zeros(len(sheet.frame), int), [value])
    return sheet


def add_span(table: Table, name: str, span: Span) -> None:
    if name in table:
        raise StopsumError(f"{table.name}: already has a column '{name}'. Rename it in data.spans.")
    start, end = table.parsed(span.start), table.parsed(span.end)
    # Rounding to the digits that the two carry makes 0.3 - 0.1 exactly 0.2.
    largest = np.nanmax(np.abs(np.r_[start, end, 1.0]))
    lengths = pd.DataFrame({name: np.round(end - start, 14 - int(np.log10(largest)))})
    table.frame[name] = as_text(lengths)[name].array
    table.spans[name] = (span.start, span.end)
    table.must_be_numbers += [span.start, span.end]


def provenance(study: Study) -> list[dict[str, str]]:
    """The name and checksum of each file that the study reads."""
    paths: list[Path] = [p for s in study.data.sources.values() for p in local_files(study, s)]
    paths += [path for entry in datasets_of(study).values() for path in entry.bundled_paths]
    return [{"file": path.name, "sha256": sha256_of(path)} for path in paths] + [
        {"file": file.url, "sha256": file.sha256} for file in downloads_of(study)
    ]
