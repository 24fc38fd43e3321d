"""Simulated studies for the benchmarks, drawn afresh for each seed and saved as a user's files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from benchmarks.harness import SEED

from stopsum.core.hierarchy import Hierarchy
from stopsum.core.truth import true_values
from stopsum.datasets.simulated import assigned, card_sampling, crossed
from stopsum.paths import BUNDLED_STUDIES
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy
from stopsum.sums.schema import SumsStudy
from stopsum.sums.simulate import as_tables, blank_model, invent

BY_PERSON = "group + cue + (1 | participant)"
Content = dict[str, Any]


def _design(people: int, trials: int, minority: float = 0.5) -> pd.DataFrame:
    """A factor between people, and one within them that is crossed with the items."""
    rows = crossed(participant=people, item=trials)
    person, item = (rows[column].cat.codes.astype(int) for column in rows)
    rows["group"] = pd.Categorical.from_codes(1 * (person < minority * people), ["a", "b"])
    rows["cue"] = pd.Categorical.from_codes((person + item) % 2, ["absent", "present"])
    return rows.assign(position=item + 1.0)


def _truth(hierarchy: Hierarchy, group_sd: float, stated: dict[str, float]) -> dict[str, float]:
    """What is not stated: small slopes, no correlation, and half the SD for a slope."""
    truth = {}
    for part, term in hierarchy.population_names:
        if term.startswith("sd("):
            truth[f"{part} {term}"] = group_sd / (1 if term.startswith("sd(Intercept") else 2)
        elif part != "groups":
            truth[f"{part} {term}"] = 0.1
    return {name: stated.get(name, value) for name, value in truth.items()}


def _factors(content: Content) -> Content:
    levels = {"group": ["a", "b"], "cue": ["absent", "present"]}
    return {"factors": {name: own for name, own in levels.items() if name in str(content)}}


def save(folder: Path, content: Content, tables: dict[str, pd.DataFrame]) -> Path:
    """The study file, which is named after its folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.7g")
    path = folder / f"{folder.name}.yaml"
    path.write_text(yaml.safe_dump(content | {"simulated": True}))
    return path


def three_level(folder: Path, people: int = 134, more_events: float = 1) -> Path:
    """The card sampling design, whose 134 people have about 15,000 events."""
    content = yaml.safe_load((BUNDLED_STUDIES / "card_sampling.yaml").read_text())
    content["data"]["events"] = "events.csv"
    return save(folder, content, card_sampling(people, SEED, more_events))


@dataclass(frozen=True)
class Sums:
    people: int = 60
    trials: int = 12
    count: float = 10  # events a unit
    formula: str = BY_PERSON
    counts: str = "negative_binomial"  # that the data are drawn from
    frequency: Content = field(default_factory=dict)
    magnitude: Content = field(default_factory=dict)
    sections: Content = field(default_factory=dict)
    group_sd: float = 0.3
    minority: float = 0.5
    totals_only: bool = False
    truth: dict[str, float] = field(default_factory=dict)

    def write(self, folder: Path, seed: int) -> Path:
        rng, units = np.random.default_rng(seed), _design(self.people, self.trials, self.minority)
        units["years"] = rng.uniform(0.1, 1, len(units)).round(2)
        units["score"] = rng.normal(size=len(units)).round(3)
        data: Content = {"units": "units.csv", "unit": ["participant", "item"]}
        data |= self.sections.get("data", {})
        content: Content = self.sections | {
            "model": "sums",
            "data": data | {"events": "events.csv", "magnitude": "duration"},
            "frequency": {"formula": self.formula} | self.frequency,
            "magnitude": {"formula": self.formula} | self.magnitude,
        }
        drawn = content["frequency"] | {"family": self.counts}
        study = SumsStudy.model_validate(content | {"frequency": drawn})
        by_event = None
        if "size" in study.magnitude.formula:
            by_event = pd.DataFrame({"size": rng.normal(size=20 * len(units)).round(3)})
        model = blank_model(study, units, by_event)
        stated = {
            "occurrence Intercept": 0.7,
            "frequency Intercept": np.log(self.count),
            "frequency log(dispersion)": np.log(0.35),
            "magnitude Intercept": np.log(250),
            "magnitude log(dispersion)": np.log(0.5),
            "magnitude log(dispersion): Intercept": np.log(0.5),
            "magnitude log(unit_sd)": np.log(0.2),
            "magnitude log(unit_sd): Intercept": np.log(0.2),
            "magnitude kappa": -0.2,
        }
        observed = invent(model, _truth(model.hierarchy, self.group_sd, stated | self.truth), rng)
        tables = as_tables(study, observed)
        if by_event is not None:
            tables["events"]["size"] += rng.normal(0, 0.01, observed.n.sum())  # all distinct
        if self.totals_only:
            tables = {"units": tables["units"].assign(events=observed.n, time=observed.total)}
            content["data"] = data | {"count": "events", "total": "time"}
        return save(folder, content | _factors(content), tables)


@dataclass(frozen=True)
class Detection:
    people: int = 40
    trials: int = 160
    ratings: int = 2
    sensitivity: str = "cue + (1 + cue | participant)"
    criterion: str = "1 + (1 | participant)"
    sections: Content = field(default_factory=dict)
    group_sd: float = 0.3

    def write(self, folder: Path, seed: int) -> Path:
        rng, trials = np.random.default_rng(seed), _design(self.people, self.trials)
        place = trials["participant"].cat.codes.astype(int) + trials["position"].astype(int)
        trials["shown"] = assigned((place // 2 % 2).astype("category"), ["new", "old"])
        scale = [str(at + 1) for at in range(self.ratings)]
        response = {"scale": scale} if self.ratings > 2 else {"signal": scale[-1]}
        content = self.sections | {
            "model": "sdt",
            "data": {
                "trials": "trials.csv",
                "stimulus": {"column": "shown", "noise": "new"},
                "response": {"column": "answer"} | response,
            },
            "sensitivity": self.sensitivity,
            "criterion": self.criterion,
        }
        blank = trials.assign(answer=pd.Categorical([scale[-1]] * len(trials)), n=1)
        model = SdtModel(SdtStudy.model_validate(content), blank)
        stated = {"sensitivity Intercept": 1.3, "criterion Intercept": 0.6}
        stated |= {f"thresholds log({gap}): Intercept": -0.7 for gap in model.gaps}
        values = true_values(model.hierarchy, _truth(model.hierarchy, self.group_sd, stated), rng)
        answers = model.simulate(model.hierarchy.predictor(values), rng).argmax(axis=1) + 1
        tables = {"trials": model.cells.assign(answer=answers)}
        return save(folder, content | _factors(content), tables)
