"""A finished study's results, for a notebook: stopsum.load_results("my_study")."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from stopsum import RESULTS_FORMAT
from stopsum.core.files import read_json
from stopsum.core.prepared import Prepared, load_prepared, read_csv
from stopsum.errors import StopsumError, did_you_mean
from stopsum.paths import RESULTS, StudyFiles

if TYPE_CHECKING:
    import xarray


@dataclass(frozen=True)
class Results:
    files: StudyFiles

    @cached_property
    def summary(self) -> dict[str, Any]:
        """All that the report is made from."""
        return read_json(self.files.summary)

    @property
    def fits(self) -> list[str]:
        """The primary one first."""
        return list(self.summary["fits"])

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self._table(self.files.effects)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        return self._table(self.files.parameters)

    @property
    def long(self) -> pd.DataFrame:
        """One row an event or trial, after exclusions."""
        return self._prepared.long

    @property
    def counts(self) -> pd.DataFrame:
        """One row a unit, or a design cell and response."""
        return self._prepared.counts

    def posterior(self, fit: str | None = None) -> "xarray.DataTree":
        """A fit's draws as ArviZ takes them; by default the primary fit's."""
        import xarray

        fit = fit or self.fits[0]
        if fit not in self.fits:
            raise StopsumError(f"There is no fit '{fit}', only {', '.join(self.fits)}.")
        with xarray.open_datatree(self.files.posterior(fit), engine="h5netcdf") as tree:
            return tree.load()

    @cached_property
    def _prepared(self) -> Prepared:
        return load_prepared(self.files, read_json(self.files.data_record)["factors"])

    def _table(self, path: Path) -> pd.DataFrame:
        labels = ("fit", "part", "term")
        return read_csv(path, labels).astype(dict.fromkeys(labels, str))


def load_results(study: str | Path, directory: str | Path = ".") -> Results:
    """`study` is a study's name or file, and `directory` is where it was run."""
    path = Path(study)
    name = path.stem if path.suffix.lower() in (".yaml", ".yml") else path.name
    results = Results(StudyFiles(name, Path(directory).absolute()))
    if not results.files.summary.exists():
        folder = Path(directory, RESULTS)
        finished = [file.parent.name for file in folder.glob(f"*/{results.files.summary.name}")]
        raise StopsumError(
            f"{folder} has no finished study '{name}'.{did_you_mean(name, finished)}"
        )
    if (found := results.summary["format_version"]) != RESULTS_FORMAT:
        raise StopsumError(f"'{name}' has results of format {found}. Run the study again.")
    return results
