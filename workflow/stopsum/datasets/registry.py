"""The register of data sets, and the files that a study's sources need."""

from functools import cache
from pathlib import Path

import yaml

from stopsum.core.schema import Section, Source, Study
from stopsum.datasets.download import Download
from stopsum.datasets.patterns import matching_files
from stopsum.errors import StopsumError, did_you_mean
from stopsum.paths import ROOT


class Dataset(Section):
    credit: str
    licence: str | None = None
    simulated: bool = False
    files: list[Download] = []
    bundled: list[str] = []

    @property
    def bundled_paths(self) -> list[Path]:
        return [ROOT / "data" / name for name in self.bundled]


@cache
def registry() -> dict[str, Dataset]:
    entries = yaml.safe_load((ROOT / "data" / "sources.yaml").read_text(encoding="utf-8"))
    return {name: Dataset(**entry) for name, entry in entries.items()}


def dataset(name: str) -> Dataset:
    if name not in registry():
        hint = did_you_mean(name, registry()) or f" There are: {', '.join(registry())}."
        raise StopsumError(f"data: '{name}' is not a registered data set.{hint}")
    return registry()[name]


def datasets_of(study: Study) -> dict[str, Dataset]:
    return {s.dataset: dataset(s.dataset) for s in study.data.sources.values() if s.dataset}


def is_simulated(study: Study) -> bool:
    return study.simulated or any(entry.simulated for entry in datasets_of(study).values())


def downloads_of(study: Study) -> list[Download]:
    own = [
        Download(url=source.url, sha256=source.sha256)
        for source in study.data.sources.values()
        if source.url and source.sha256
    ]
    return own + [file for entry in datasets_of(study).values() for file in entry.files]


def local_files(study: Study, source: Source) -> list[Path]:
    """The files that a path or a glob names, as they are now."""
    return list(matching_files(study.path.parent, source.path)) if source.path else []
