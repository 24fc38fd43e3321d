"""The cheap first fit: the posterior's mode under a Laplace approximation, and its curvature."""

import tempfile
from dataclasses import dataclass
from typing import Any

import numpy as np

from stopsum.core.cmdstan import load_program, log_density, write_data
from stopsum.core.coordinates import Model, Point, Space, inverse_root

MAX_ROUNDS = 6


@dataclass(frozen=True)
class Mode:
    space: Space
    point: Point
    log_likelihood: float  # with the group effects integrated out, up to a constant

    @property
    def values(self) -> np.ndarray:
        """Raw coefficients, then group effects."""
        return np.r_[self.space.natural(self.point.global_)[0], self.point.effects]


def find_mode(model: Model) -> Mode:
    """Alternates between optimising in Stan and refreshing the coordinates."""
    space = Space(model)
    point = space.start()
    for round_ in range(MAX_ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            found = load_program(model.program).optimize(
                write_data(folder, space.stan_data(point, near_mode=round_ > 0)),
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
            values = named_columns(found.column_names, found.optimized_params_np)
        moved = np.abs(values["global"] - point.global_)[space.scales].max(initial=0)
        point = Point(values["global"], values["effects"])
        if not space.n_effects or (round_ > 0 and moved < 0.15):
            break
    return Mode(space, point, float(values["lp__"][0] - values["log_prior"][0]))


def whitened_data(mode: Mode) -> dict[str, Any]:
    """The program's data, in coordinates that the curvature at the mode has standardised."""
    space = mode.space
    data = space.stan_data(mode.point)
    size, step = space.n_global, 0.02
    points = np.zeros((size + 1, size + space.n_effects + space.model.n_latent))
    points[1:, :size] = step * np.eye(size)
    gradients = log_density(space.model.program, data, points)[:, 1 : size + 1]
    root = data["global_root"] @ inverse_root((gradients[0] - gradients[1:]) / step, 1e-9)
    # A flat direction at the mode says nothing about the posterior's width; the priors limit it.
    widest = max(1.5, np.linalg.norm(np.linalg.inv(space.prior_map) * data["prior_scale"], 2))
    left, widths, _ = np.linalg.svd(root)
    root = (left * np.minimum(widths, widest)) @ left.T
    return data | {"global_root": root, "n_warped": len(space.scales), "warped": space.scales + 1}


def named_columns(names: tuple[str, ...], table: np.ndarray) -> dict[str, np.ndarray]:
    """CmdStan's output by variable. A variable of size zero has no column there."""
    columns: dict[str, list[int]] = {"effects": []}
    for at, name in enumerate(names):
        columns.setdefault(name.partition("[")[0], []).append(at)
    return {name: table[..., at] for name, at in columns.items()}
