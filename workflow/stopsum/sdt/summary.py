"""What a fit of a signal detection study found."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stopsum.core.findings import Findings, Listing
from stopsum.core.posterior import Posterior
from stopsum.core.prepared import Prepared
from stopsum.sdt import narrative
from stopsum.sdt.conditions import pairings
from stopsum.sdt.effects import Typical
from stopsum.sdt.individuals import individuals, one_sided_observers
from stopsum.sdt.model import SdtModel
from stopsum.sdt.predictive import Predictive, prior_check
from stopsum.sdt.schema import SdtStudy
from stopsum.sdt.scoring import scoring

ENGINES = {"stan": "Stan", "pmwg": "PMwG"}


def findings(study: SdtStudy, prepared: Prepared, name: str, posterior: Posterior) -> Findings:
    model = SdtModel(study, prepared.counts)
    typical = Typical(study, model, posterior.pooled_coefficients)
    effects, title = typical.effects(), narrative.kind_of(model).capitalize()
    found = Findings(
        title if study.fits == ["stan"] else f"{title}, by {ENGINES[name]}",
        model.hierarchy,
        effects,
        typical.derived(),
        narrative.notes(study, model),
        details={"coefficients": [" ".join(key) for key in model.hierarchy.coefficient_names]},
        sentences=narrative.sentences(study, typical.wanted, effects),
        tables=_stage_tables(posterior),
        prior=model.prior,
        scales={
            "sensitivity": ("identity", "d'"),
            "criterion": ("identity", "C"),
            "variance": ("log", "SD ratio"),
        }
        | dict.fromkeys(model.gaps, ("log", "gap in noise SDs")),
    )
    if name != study.fits[0]:  # the same model again, so it has nothing more to say
        return found

    pairs = pairings(study, model)
    predictive = Predictive(study, model, posterior, pairs)
    people = individuals(study, model, posterior, pairs)
    caption = (
        "Each person's estimates. The model's borrow from the group. The classical ones come from "
        "the two rates alone, with 0.5 added to each count, and assume equal variance."
    )
    shown = [column for column in people if "d'" in column or column in ("c", "Classical c")]
    return replace(
        found,
        warnings=_below_chance(typical) + one_sided_observers(study, model) + predictive.misfits(),
        details=found.details
        | {
            "evidence": typical.evidence(),
            "proportions": predictive.proportions(),
            "rocs": predictive.rocs(),
            "people": people[["Condition", *shown]].dropna().to_dict("list"),
            "is_unequal": model.is_unequal,
        },
        equations=narrative.equations(study, model),
        methods=narrative.methods(study, model),
        references=narrative.references(model),
        tables=[
            predictive.descriptives(),
            *typical.tables(),
            *found.tables,
            Listing("participants", "parameters", caption, people),
        ],
        prior_check=prior_check(model),
        scoring=scoring(study, prepared.counts, model),
    )


def overall(study: SdtStudy, effects: pd.DataFrame) -> dict[str, Any]:
    """What the report says of the study as a whole."""
    return {"log_scale": False, "warnings": [], "effects_note": narrative.effects_note(study)}


def _below_chance(typical: Typical) -> list[str]:
    if np.mean(typical.values(typical.frame, typical.weights)["sensitivity"] < 0) < 0.99:
        return []
    return [
        "Sensitivity is below zero, so answers are worse than chance or their coding is reversed. "
        "Check data.stimulus.noise and which answers mean a signal; a rating scale is listed from "
        'surest "noise" to surest "signal".'
    ]


def _stage_tables(posterior: Posterior) -> list[Listing]:
    rows = [
        (name, stage["iterations"], stage["acceptance"], stage["lowest_acceptance"])
        for name, stage in posterior.record.get("stages", {}).items()
    ]
    table = pd.DataFrame(rows, columns=["Stage", "Iterations", "Acceptance", "Lowest of a person"])
    caption = "PMwG's stages, and how often a new particle was accepted."
    return [Listing("pmwg_stages", "convergence", caption, table)] if rows else []
