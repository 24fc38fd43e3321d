"""Where the workflow's own files are, and where a run writes."""

import os
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the clone's layout inside the package.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
TEMPLATES = PACKAGE / "report" / "templates"
STAN = ROOT / "stan"
BUNDLED_STUDIES = ROOT / "config" / "studies"
SNAKEFILE = ROOT / "workflow" / "Snakefile"
JSON_SCHEMA = ROOT / "config" / "study.schema.json"
PROFILES = ROOT / "workflow" / "profiles"
EXAMPLES = ROOT / "data" / "examples"

DOWNLOADS = Path("data/downloads")
RESULTS = Path("results")
REPORTS = Path("reports")
INDEX = REPORTS / "index.html"
INDEX_RECORD = RESULTS / "index.json"
REPRODUCTION = REPORTS / "reproduction.html"
REPRODUCTION_RESULTS = RESULTS / "reproduction"


def user_cache() -> Path:
    """The folder that every run of this user shares."""
    if chosen := os.environ.get("STOPSUM_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stopsum"


@dataclass(frozen=True)
class StudyFiles:
    """One study's outputs. The name may be a Snakemake wildcard."""

    name: str
    directory: Path = Path()

    @property
    def folder(self) -> Path:
        return self.directory / RESULTS / self.name

    @property
    def long(self) -> Path:
        return self.folder / "long.csv"

    @property
    def counts(self) -> Path:
        return self.folder / "counts.csv"

    @property
    def data_record(self) -> Path:
        return self.folder / "data.json"

    @property
    def programs(self) -> Path:
        return self.folder / "programs.txt"

    @property
    def effects(self) -> Path:
        return self.folder / "effects.csv"

    @property
    def parameters(self) -> Path:
        return self.folder / "parameters.csv"

    @property
    def summary(self) -> Path:
        return self.folder / "summary.json"

    @property
    def figures(self) -> Path:
        return self.folder / "figures"

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def report(self) -> Path:
        return self.directory / REPORTS / f"{self.name}.html"

    def posterior(self, fit: str) -> Path:
        return self.folder / fit / "posterior.nc"
