"""Writing small studies, and running them in memory or through the workflow."""

import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from stopsum.analysis import prepare
from stopsum.core.prepared import Prepared
from stopsum.core.schema import Study
from stopsum.errors import StopsumError
from stopsum.study import load_study, stage
from stopsum.summarise import Summary, summarise


def write_study(folder, text, name="study", **tables):
    """Each table, a frame or text, is saved as NAME.csv beside the study file."""
    folder.mkdir(parents=True, exist_ok=True)
    for key, table in tables.items():
        content = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        (folder / f"{key}.csv").write_text(textwrap.dedent(content).lstrip("\n"), encoding="utf-8")
    path = folder / f"{name}.yaml"
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def prepared_from(folder, text, **tables):
    return prepare(load_study(write_study(folder, text, **tables)))


def refusal(folder, text, **tables):
    """The message with which a study is refused."""
    with pytest.raises(StopsumError) as caught:
        prepared_from(folder, text, **tables)
    return str(caught.value).replace(f"{folder}/", "")


@dataclass
class Analysis:
    study: Study
    prepared: Prepared
    posteriors: dict
    summary: Summary

    def _rows(self, table, fit):
        rows = table[table["fit"] == (fit or next(iter(self.posteriors)))]
        return rows.set_index(rows["part"] + " " + rows["term"])

    def effects(self, fit=None):
        return self._rows(self.summary.effects, fit)

    def parameters(self, fit=None):
        return self._rows(self.summary.parameters, fit)

    @property
    def primary(self):
        return next(iter(self.summary.record["fits"].values()))


def analyse(folder, text, fits=None, thorough=False, **tables):
    """A whole analysis in this process. By default only the primary model is fitted."""
    study = load_study(write_study(folder, text, **tables))
    prepared = prepare(study)
    posteriors = {
        name: stage(study, "fit").fit(study, prepared, name)[0] for name in fits or study.fits[:1]
    }
    return Analysis(study, prepared, posteriors, summarise(study, prepared, posteriors, thorough))


def assert_recovers(parameters, truth, limit=4.0):
    """Within `limit` posterior SDs: chance alone fails one parameter in 16,000."""
    rows = parameters.loc[list(truth)]
    misses = (rows["mean"] - pd.Series(truth)).abs() / rows["sd"]
    assert misses.max() < limit, rows.assign(truth=pd.Series(truth)).to_string()


def stopsum(*arguments, cwd, **environment):
    """The installed command's exit code, with all that it printed as `stdout`."""
    return subprocess.run(
        [Path(sys.executable).with_name("stopsum"), *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
