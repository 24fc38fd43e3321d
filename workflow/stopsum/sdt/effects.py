"""A typical participant's measures: in each condition, and compared between conditions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.contrasts import compare, comparisons, merged
from stopsum.core.findings import Draws, Listing
from stopsum.core.wording import estimate
from stopsum.sdt.conditions import conditions, predictor_columns
from stopsum.sdt.formulas import formulas_of
from stopsum.sdt.measures import MEASURES, measures_of
from stopsum.sdt.model import SdtModel, Values
from stopsum.sdt.schema import SdtStudy

DRAWN_CURVES = 6


class Typical:
    """Predictions with group effects at zero, averaged over the study's signal trials."""

    def __init__(self, study: SdtStudy, model: SdtModel, coefficients: np.ndarray) -> None:
        self.study, self.model, self.coefficients = study, model, coefficients
        signals = model.signals[predictor_columns(study)]
        self.frame, self.weights = merged(signals, model.trials[signals.index])
        formulas = list(formulas_of(study).values())
        self.wanted = comparisons(formulas, self.frame, self.weights, study.contrasts)

    def values(self, rows: pd.DataFrame, shares: np.ndarray) -> Values:
        hierarchy = self.model.hierarchy
        return {
            part: self.coefficients[:, own] @ (shares @ hierarchy.designs[part].matrix(rows))
            for part, own in hierarchy.coefficients.items()
        }

    def by_condition(self, parts: Sequence[str] | None = None) -> Iterator[tuple[str, Values]]:
        """In each cell of the factors that these parts have."""
        labels, condition = conditions(self.frame, predictor_columns(self.study, parts))
        for at, label in enumerate(labels):
            weights = self.weights[condition == at]
            yield label, self.values(self.frame[condition == at], weights / weights.sum())

    def effects(self) -> Draws:
        criterion = {"midpoint": "c", "noise": "C"}[self.study.criterion.origin]

        def reported(rows: pd.DataFrame, shares: np.ndarray) -> Values:
            values = self.values(rows, shares)
            own = {"criterion": measures_of(values)[criterion]}
            return {part: v for part, v in (values | own).items() if part not in self.model.gaps}

        return compare(self.wanted, self.frame, self.weights, reported)

    def contrasts(self) -> Draws:
        """Each named contrast on each measure, by measure and name."""
        named = [wanted for wanted in self.wanted if wanted.name in self.study.contrasts]
        found = compare(named, self.frame, self.weights, lambda *at: measures_of(self.values(*at)))
        return {key: draws for key, draws in found.items() if key[0] != "beta"}

    def derived(self) -> Draws:
        """The further rows of parameters.csv."""
        rows: Draws = {}
        for name, measure in MEASURES.items():
            for label, values in self.by_condition(measure.needs):
                if name in (found := measures_of(values)):
                    rows[measure.part, f"{name}({label})"] = found[name]
        answers = self.model.answers
        for label, values in self.by_condition(["criterion", "thresholds"]):
            for at, draws in enumerate(self.model.thresholds(values).T if self.model.gaps else ()):
                rows["thresholds", f"threshold[{answers[at]}|{answers[at + 1]}]({label})"] = draws
        for (name, contrast), draws in self.contrasts().items():
            rows[MEASURES[name].part, f"{name}: {contrast}"] = draws
        return rows

    def tables(self) -> list[Listing]:
        interval = self.study.interval
        by_condition = pd.DataFrame(
            {"Condition": label}
            | {k: estimate(v, interval) for k, v in measures_of(values).items() if k != "log(beta)"}
            for label, values in self.by_condition()
        )
        caption = "A typical participant's measures in each condition."
        tables = [Listing("measures", "effects", caption, by_condition)]
        contrasts: dict[str, dict[str, str]] = {}
        for (name, contrast), draws in self.contrasts().items():
            contrasts.setdefault(contrast, {"Contrast": contrast})[name] = estimate(draws, interval)
        if contrasts:
            caption = "The named contrasts, as differences in each measure."
            tables.append(
                Listing("contrasts", "effects", caption, pd.DataFrame(contrasts.values()))
            )
        shown = [name for name in MEASURES if any(name in table.rows for table in tables)]
        meanings = {"Measure": shown, "Convention": [MEASURES[name].convention for name in shown]}
        caption = "What each measure means here."
        return [*tables, Listing("conventions", "effects", caption, pd.DataFrame(meanings))]

    def evidence(self) -> dict[str, Any]:
        """Posterior means for the figure of the evidence axis."""
        signals = {
            label: [values["sensitivity"].mean(), np.exp(np.mean(values.get("variance", 0.0)))]
            for label, values in self.by_condition(["sensitivity", "variance"])
        }
        criteria = {
            label: self.model.thresholds(values).mean(axis=0)
            for label, values in self.by_condition(["criterion", "thresholds"])
        }
        return {
            "signals": list(signals.items())[:DRAWN_CURVES],
            "criteria": list(criteria.items())[:DRAWN_CURVES],
            "criterion_at": self.model.first_signal - 1,
            "is_cut_short": max(len(signals), len(criteria)) > DRAWN_CURVES,
        }
