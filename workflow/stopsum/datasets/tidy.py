"""From a study's source to its rows."""

from functools import cache
from pathlib import Path

import pandas as pd

from stopsum.core.reading import as_text, read_file
from stopsum.core.schema import Study
from stopsum.core.table import Table
from stopsum.datasets.download import Download, sha256_of
from stopsum.datasets.registry import dataset, datasets_of, downloads_of, local_files
from stopsum.errors import StopsumError


@cache
def tidy_tables(name: str) -> dict[str, pd.DataFrame]:
    """A data set's adapter is the function of its name."""
    entry = dataset(name)
    if entry.simulated:
        from stopsum.datasets import simulated

        return getattr(simulated, name)()
    from stopsum.datasets import public

    return getattr(public, name)(*entry.bundled_paths, *(file.fetch() for file in entry.files))


def read_source(study: Study, key: str) -> Table:
    """The rows of one source of the study's `data` section, all as text."""
    source = study.data.sources[key]
    if source.dataset:
        tables, name = tidy_tables(source.dataset), source.table or key
        if name not in tables:
            raise StopsumError(
                f"data.{key}: '{source.dataset}' has no table '{name}'. "
                f"It has: {', '.join(tables)}."
            )
        return Table.join({f"{source.dataset} {name}": as_text(tables[name])})
    if source.url and source.sha256:
        paths = [Download(source.url, source.sha256).fetch()]
    elif not (paths := local_files(study, source)):
        raise StopsumError(
            f"{study.path}: data.{key}: no file matches '{source.path}'. "
            f"Paths start from the study file's folder, {study.path.parent.resolve()}."
        )
    return Table.join({str(path): read_file(path) for path in paths})


def provenance(study: Study) -> list[dict[str, str]]:
    """The name and checksum of each file that the study reads."""
    paths: list[Path] = [p for s in study.data.sources.values() for p in local_files(study, s)]
    paths += [path for entry in datasets_of(study).values() for path in entry.bundled_paths]
    return [{"file": path.name, "sha256": sha256_of(path)} for path in paths] + [
        {"file": file.url, "sha256": file.sha256} for file in downloads_of(study)
    ]
