"""The cheap first fit: the posterior's mode under a Laplace approximation."""

import tempfile
from dataclasses import dataclass
from typing import Any

import numpy as np

from stopsum.core.cmdstan import load_program, read_output, write_data
from stopsum.core.coordinates import Model, Point, Space

MAX_ROUNDS = 8
SETTLED = 0.15  # how little the log of every scale must have moved in a round
FIRST_REACH = 3.0


@dataclass(frozen=True)
class Mode:
    space: Space
    point: Point
    rough: Point  # after one round, before the effects can have been fitted to a few answers
    log_likelihood: float  # with the group effects integrated out, up to a constant


def find_mode(model: Model) -> Mode:
    """Alternates between optimising in Stan and refreshing the coordinates.

    The coordinates follow a model's scales only near their own origin, and far from it they can
    hold a false mode. So a scale that overshoots is tied more and more tightly to where it is.
    """
    space = Space(model)
    point, reach = space.start(), np.full(len(space.log_scales), FIRST_REACH)
    step, points = np.zeros(space.n_global), []
    for round_ in range(MAX_ROUNDS):
        data = space.stan_data(point, near_mode=round_ > 0)
        values = _optimise(model.program, data | _tied(space, point, reach))
        before, step = step, values["global"] - point.global_
        point = Point(values["global"], values["effects"])
        points.append(point)
        if not space.n_effects or (round_ > 0 and np.abs(step[space.scales]).max() < SETTLED):
            break
        last, latest = before[space.log_scales], step[space.log_scales]
        overshot = (last * latest < 0) & (np.abs(latest) > np.abs(last) / 3)
        reach = np.where(overshot, np.minimum(reach, np.abs(latest)) / 3, reach)
    return Mode(space, point, points[0], float(values["lp__"][0] - values["log_prior"][0]))


def _tied(space: Space, point: Point, reach: np.ndarray) -> dict[str, np.ndarray]:
    """The coefficients' prior, times normals of SD `reach` about the scales' present values."""
    prior, at = space.model.prior, space.log_scales
    location, scale = prior.location.copy(), prior.scale.copy()
    if space.n_effects:
        present = space.prior_map[at] @ point.global_[: space.n_coefficients]
        share = scale[at] ** 2 / (scale[at] ** 2 + reach**2)
        location[at] += share * (present - location[at])
        scale[at] *= np.sqrt(1 - share)
    return {"prior_location": location, "prior_scale": scale}


def _optimise(program: str, data: dict[str, Any]) -> dict[str, np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        found = load_program(program).optimize(
            write_data(folder, data),
            inits=0,
            seed=1,
            algorithm="lbfgs",
            output_dir=folder,
            sig_figs=12,
            tol_obj=1e-4,
            tol_rel_grad=1e2,
            history_size=20,
            iter=500,
            require_converged=False,
        )
        return {name: rows[-1] for name, rows in read_output(found.csv_file).items()}
