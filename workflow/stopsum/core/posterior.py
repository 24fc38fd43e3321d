"""A fit's draws, and their ArviZ netCDF file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from stopsum import RESULTS_FORMAT
from stopsum.core.files import atomic
from stopsum.core.hierarchy import Hierarchy


@dataclass(frozen=True)
class Posterior:
    """Arrays are chain x draw x parameter, in the order of the hierarchy's names."""

    coefficients: np.ndarray
    sds: np.ndarray
    correlations: np.ndarray
    effects: np.ndarray
    stats: dict[str, np.ndarray]  # chain x draw, under ArviZ's names
    record: dict[str, Any] = field(default_factory=dict)  # how the fit was made

    @property
    def shape(self) -> tuple[int, int]:
        return self.coefficients.shape[0], self.coefficients.shape[1]

    @property
    def population(self) -> np.ndarray:
        return np.concatenate([self.coefficients, self.sds, self.correlations], axis=-1)

    @property
    def pooled_coefficients(self) -> np.ndarray:
        return self.coefficients.reshape(-1, self.coefficients.shape[-1])

    def spaced(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The chain and draw of up to `count` evenly spaced draws."""
        size = self.shape[0] * self.shape[1]
        return np.divmod(np.linspace(0, size - 1, min(count, size)).astype(int), self.shape[1])

    def values(self, count: int) -> np.ndarray:
        """Coefficients and group effects of evenly spaced draws, for Hierarchy.predictor."""
        at = self.spaced(count)
        return np.hstack([self.coefficients[at], self.effects[at]])


def save_posterior(path: Path, posterior: Posterior, hierarchy: Hierarchy) -> None:
    from arviz_base import from_dict

    def joined(names: list[tuple[str, str]]) -> list[str]:
        return [f"{part} {term}" for part, term in names]

    variables = {
        "coefficient": (posterior.coefficients, joined(hierarchy.coefficient_names)),
        "group_sd": (posterior.sds, joined(hierarchy.sd_names)),
        "group_correlation": (posterior.correlations, [n for _, n in hierarchy.correlation_names]),
        "group_effect": (posterior.effects.astype(np.float32, copy=False), hierarchy.effect_names),
    }
    variables = {name: variable for name, variable in variables.items() if variable[1]}
    tree = from_dict(
        {
            "posterior": {name: draws for name, (draws, _) in variables.items()},
            "sample_stats": posterior.stats,
        },
        dims={name: [f"{name}_name"] for name in variables},
        coords={f"{name}_name": labels for name, (_, labels) in variables.items()},
        check_conventions=False,
    )
    tree.attrs = {"format_version": RESULTS_FORMAT, "record": json.dumps(posterior.record)}
    with atomic(path) as scratch:
        tree.to_netcdf(scratch, engine="h5netcdf")


def load_posterior(path: Path) -> Posterior:
    import xarray

    with xarray.open_datatree(path, engine="h5netcdf") as tree:
        draws = {name: variable.to_numpy() for name, variable in tree["posterior"].items()}
        stats = {str(name): variable.to_numpy() for name, variable in tree["sample_stats"].items()}
        record = json.loads(tree.attrs["record"])
    none = draws["coefficient"][..., :0]
    return Posterior(
        draws["coefficient"],
        draws.get("group_sd", none),
        draws.get("group_correlation", none),
        draws.get("group_effect", none),
        stats,
        record,
    )
