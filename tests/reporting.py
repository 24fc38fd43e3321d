"""Simulated sums studies with faults to plant, and their reports."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stopsum.analysis import prepare
from stopsum.core.files import write_json
from stopsum.paths import StudyFiles
from stopsum.report.drawing import save_plots
from stopsum.report.figures import shared_plots
from stopsum.report.pages import write_report
from stopsum.report.verdict import Verdict
from stopsum.study import load_study, stage
from stopsum.summarise import summarise
from support import write_study


def design(people, rounds=1, levels=("a", "b")):
    person, round_ = np.indices((people, rounds)).reshape(2, -1)
    return pd.DataFrame({"person": person, "round": round_, "group": np.take(levels, person % 2)})


def events(units, rng, mean_count=12.0, size=200.0, noise="gamma", person_sd=0.0, count_sd=0.3):
    """Gamma-mixed Poisson counts. `mean_count` and `size` may differ by unit."""
    own = np.exp(rng.normal(0, person_sd, (2, units["person"].max() + 1)))[:, units["person"]]
    n = rng.poisson(mean_count * own[0] * rng.gamma(count_sd**-2, count_sd**2, len(units)))
    scale = (size * own[1] * rng.lognormal(0, 0.15, len(units))).repeat(n)
    draw = {
        "gamma": lambda: rng.gamma(4, 0.25, n.sum()),
        "lognormal": lambda: rng.lognormal(0, 0.5, n.sum()),
        "pareto": lambda: 1 + rng.pareto(2.5, n.sum()),
    }
    return units.loc[units.index.repeat(n)].assign(z=scale * draw[noise]())


def sums_study(formula="group", levels=("a", "b"), **sections):
    """As JSON, which is YAML too. Sections are laid over the defaults."""
    content = {
        "data": {"events": "events.csv", "unit": ["person", "round"], "magnitude": "z"},
        "frequency": {"formula": formula, "family": "negative_binomial"},
        "magnitude": {"formula": formula},
    }
    content = {key: value | sections.pop(key, {}) for key, value in content.items()}
    content["data"] = {key: value for key, value in content["data"].items() if value}
    factors = {"factors": {"group": levels}} if "group" in formula else {}
    return json.dumps({"model": "sums"} | factors | content | sections)


@dataclass
class Reported:
    folder: object
    study: object
    prepared: object
    posteriors: dict
    summary: dict

    @property
    def verdict(self):
        return Verdict.of(self.summary)

    @property
    def alarms(self):
        return " ".join(self.verdict.failures + self.verdict.warnings)

    def findings(self, fit=None):
        fit = fit or self.study.fits[0]
        model = stage(self.study, "summary")
        return model.findings(self.study, self.prepared, fit, self.posteriors[fit])

    def table(self, name):
        found = [table for table in self.summary["tables"] if table["name"] == name]
        return pd.concat(pd.DataFrame(t["data"], columns=t["columns"]) for t in found)

    def loo(self, left_out="unit"):
        (loo,) = (loo for loo in self.summary["comparison"]["loo"] if loo["left_out"] == left_out)
        return pd.DataFrame(loo["rows"]).set_index("fit")

    def write(self, sections=()):
        files, summary = StudyFiles(self.study.name, self.folder), self.summary
        plots = [*shared_plots(summary), *stage(self.study, "figures").plots(summary)]
        save_plots(files.figures, plots, summary["data"]["simulated"])
        write_report(self.study, files, list(sections))
        return files


def reported(folder, text, fits=1, thorough=True, **tables):
    """The study's first so many fits, summarised as the pipeline does it."""
    study = load_study(write_study(folder, text, **tables))
    prepared = prepare(study)
    fit = stage(study, "fit").fit
    posteriors = {name: fit(study, prepared, name)[0] for name in study.fits[:fits]}
    path = StudyFiles(study.name, folder).summary
    write_json(path, summarise(study, prepared, posteriors, thorough).record)
    return Reported(folder, study, prepared, posteriors, json.loads(path.read_text("utf-8")))
