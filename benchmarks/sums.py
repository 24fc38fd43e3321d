"""Sampling sums, in effective samples a CPU second"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from benchmarks.harness import SEED, Cells, Effort
from benchmarks.samplers import Runs, run_brms, run_jags, run_nuts, sampling_race
from benchmarks.simulated import Sums, three_level
from benchmarks.sums_peers import for_brms, for_jags
from benchmarks.variety import STUDIES

from stopsum.analysis import prepare
from stopsum.paths import BUNDLED_STUDIES
from stopsum.study import load_study, parse_study
from stopsum.sums.build import frequency_spec, magnitude_spec, stated_counts
from stopsum.sums.data import Observed
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import SumsStudy

SCENE_PEOPLE = 12  # of 102, on all of whom one chain of brms would take most of an hour


def _model(study: object, family: str = "gamma") -> SumsModel:
    """Without kappa, or truncation other than a hurdle's, so that the peers can fit it."""
    assert isinstance(study, SumsStudy)
    observed = Observed.of(study, prepare(study))
    counts = frequency_spec(study, observed, stated_counts(study))
    magnitudes = replace(magnitude_spec(study, observed, family), kappa=False)
    return SumsModel(observed, replace(counts, truncated=bool(counts.hurdle)), magnitudes)


@cache
def three_level_model(family: str, effort: Effort) -> SumsModel:
    with tempfile.TemporaryDirectory() as folder:
        return _model(load_study(three_level(Path(folder, "a"), effort.size(134, 24))), family)


def _simulated(name: str, effort: Effort) -> SumsModel:
    design = STUDIES[name]
    assert isinstance(design, Sums)
    design = replace(design, people=effort.size(design.people, 10))
    with tempfile.TemporaryDirectory() as folder:
        return _model(load_study(design.write(Path(folder, "a"), SEED)))


def _scenes(people: int) -> SumsModel:
    """The counts are under-dispersed, and of brms's usual families the Poisson is nearest."""
    content = yaml.safe_load((BUNDLED_STUDIES / "scene_recognition.yaml").read_text())
    content["frequency"]["family"] = "poisson"
    ids = prepare(parse_study(yaml.safe_dump(content))).counts["participant"].cat.categories
    content["data"]["exclude"].append({"column": "participant", "values": list(ids[people:])})
    return _model(parse_study(yaml.safe_dump(content)))


@cache
def brms_runs(model: SumsModel, effort: Effort) -> Runs:
    data, code = for_brms(model)
    return run_brms("brms_sums.R", data, effort, code)


def _slopes(model: SumsModel, *parts: str) -> np.ndarray:
    return np.concatenate([np.r_[model.hierarchy.coefficients[part]][1:] for part in parts])


def _titled(work: str, model: SumsModel) -> str:
    return f"{work} ({model.observed.n.sum():,} events)"


def _against_brms(work: str, model: SumsModel, ours: Runs, target: int, effort: Effort) -> Cells:
    theirs = brms_runs(model, effort)
    draws = {"frequency": theirs.draws["b_n"], "magnitude": theirs.draws["b_z"]}
    if model.frequency.spec.hurdle:
        draws["occurrence"] = -theirs.draws["b_hu_n"]
    compared = _slopes(model, *draws), np.hstack(list(draws.values()))
    return sampling_race(_titled(work, model), "brms", ours, theirs, target, compared)


def _against_jags(
    work: str, model: SumsModel, ours: Runs, collapsed: bool, effort: Effort
) -> Cells:
    theirs = run_jags(effort, 5000 if collapsed else 2500, **for_jags(model, collapsed))
    halves = zip(*(np.hsplit(theirs.draws[name], 2) for name in ("between", "within")), strict=True)
    compared = _slopes(model, "frequency", "magnitude"), np.hstack(sum(halves, ()))
    peer = "JAGS on sufficient statistics" if collapsed else "JAGS by event"
    return sampling_race(_titled(work, model), peer, ours, theirs, 300, compared)


def run(effort: Effort) -> Iterator[Cells]:
    for family in ("gamma", "lognormal"):
        work, model = f"Three levels, {family}", three_level_model(family, effort)
        ours = run_nuts(model, effort)
        yield _against_brms(work, model, ours, 300, effort)
        for collapsed in (False, True):
            yield _against_jags(work, model, ours, collapsed, effort)
    people = effort.size(SCENE_PEOPLE, 3)
    for work, model, target in (
        ("Two levels, reading", _model(load_study(BUNDLED_STUDIES / "reading.yaml")), 100),
        ("People and items with slopes", _simulated("people_and_items", effort), 20),
        ("A hurdle", _simulated("hurdle", effort), 20),
        (f"Scene recognition, {people} people", _scenes(people), 20),
        ("An event-level predictor", _simulated("event_predictor", effort), 3),
    ):
        yield _against_brms(work, model, run_nuts(model, effort), target, effort)
