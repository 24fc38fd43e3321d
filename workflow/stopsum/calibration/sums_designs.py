"""The two-group studies that the sums cases simulate."""

from typing import Any

import pandas as pd

from stopsum.datasets.simulated import assigned, crossed
from stopsum.sums.schema import SumsStudy


def two_groups(per_group: int, rounds: int = 1) -> pd.DataFrame:
    units = crossed(participant=2 * per_group, round=rounds)
    return units.assign(group=assigned(units["participant"], ["a", "b"]))


def study_of(formula: str = "group", **sections: Any) -> SumsStudy:
    """A study with one formula for both parts. Sections are laid over the defaults."""
    data = {"events": "none", "units": "none", "unit": ["participant", "round"], "magnitude": "z"}
    content = {"data": data, "frequency": {"formula": formula}, "magnitude": {"formula": formula}}
    merged = {key: content[key] | sections.pop(key, {}) for key in content}
    return SumsStudy.model_validate({"model": "sums"} | merged | sections)
