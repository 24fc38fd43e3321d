"""The sampler against answers that are known, and what it says of a bad likelihood."""

import re
from pathlib import Path

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats

from stopsum.errors import StopsumError
from stopsum.pmwg import sample

MEANS = np.array([-0.9, -0.2, 0.1, 0.4, 0.5, 0.9, 1.3, 2.2])
ERRORS = np.array([0.3, 0.8, 0.5, 0.4, 1.0, 0.3, 0.6, 0.5])
DATA = {f"p{at}": pair for at, pair in enumerate(zip(MEANS, ERRORS, strict=True))}
BRIEF = {"burn": 10, "unique": 10, "draws": 10, "progress": False}


def normal(particles, data):
    return -0.5 * ((particles[:, 0] - data[0]) / data[1]) ** 2


def all_normal(particles, _):
    return -0.5 * ((particles[..., 0] - MEANS[:, None]) / ERRORS[:, None]) ** 2


def assert_mean(draws, expected):
    """Within four Monte Carlo errors, each of them small."""
    draws = np.asarray(draws, float)
    error = array_stats.mcse(draws)
    assert error < 0.05 * draws.std()
    assert draws.mean() == pytest.approx(expected, abs=4 * error)


# Two particles are the fewest, and would show any bias that more particles hide.
@pytest.mark.parametrize("particles", [2, 10])
def test_the_conjugate_normal_model(particles):
    """Given the group SD all is normal, and Huang and Wand's prior on one SD is a half-t."""
    sd = np.linspace(0, 30, 30_001)[1:]
    precision = 1 / (sd[:, None] ** 2 + ERRORS**2)
    variance = 1 / (precision.sum(axis=1) + 1 / 4)
    mean = variance * (precision @ MEANS + 1 / 4)
    log_evidence = np.log(precision).sum(axis=1) + np.log(variance)
    log_evidence += mean**2 / variance - precision @ MEANS**2
    weight = np.exp(log_evidence / 2) * stats.t.pdf(sd, 2)
    weight /= weight.sum()
    shrinkage = ERRORS[-1] ** 2 * precision[:, -1]

    settings = {"sample_particles": particles, "chains": 16, "draws": 1000, "progress": False}
    prior = {"prior_mean": 1, "prior_covariance": 4}
    draws = sample(all_normal, DATA, ["x"], vectorised=True, **prior, **settings).posterior
    draws = draws.to_dataset().sel(parameter="x")
    assert_mean(draws["group_mean"], weight @ mean)
    assert_mean(draws["group_mean"] ** 2, weight @ (mean**2 + variance))
    assert_mean(np.log(draws["group_sd"]), weight @ np.log(sd))
    assert_mean(draws["group_sd"] < 0.5, weight[sd < 0.5].sum())
    own = MEANS[-1] + shrinkage * (mean - MEANS[-1])
    assert_mean(draws["person_value"].sel(person="p7"), weight @ own)


def test_with_no_data_it_returns_the_prior():
    """Each SD is then half-t, and each correlation uniform."""
    covariance = np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 0.25]])
    draws = sample(
        lambda particles, _: np.zeros(particles.shape[:2]),
        {"a": None, "b": None},
        ["x", "y", "z"],
        **{"prior_mean": [1, 2, 3], "prior_covariance": covariance, "vectorised": True},
        **{"chains": 32, "draws": 1000, "progress": False},
    ).posterior
    mean, sd = draws["group_mean"].to_numpy(), draws["group_sd"].to_numpy()
    assert_mean(mean[..., 2], 3)
    assert_mean((mean[..., 0] - 1) * (mean[..., 1] - 2), 0.6)
    for at in range(3):
        assert_mean(2 * stats.t.cdf(sd[..., at], 2) - 1, 1 / 2)
        correlation = draws["group_covariance"][..., at, at - 1] / (sd[..., at] * sd[..., at - 1])
        assert_mean(correlation**2, 1 / 3)


def test_the_worked_example_of_the_manual_recovers_its_parameters(capsys):
    page = (Path(__file__).parents[2] / "docs" / "pmwg.md").read_text(encoding="utf-8")
    scope = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], scope)
    draws = scope["fit"].posterior["group_mean"]
    distance = (draws.mean(["chain", "draw"]) - scope["truth"]) / draws.std(["chain", "draw"])
    assert abs(distance).max() < 4
    assert draws.std(["chain", "draw"]).max() < 0.25
    assert re.search(r"PMwG adapt: \d+ iterations, done. Acceptance \d+%", capsys.readouterr().err)


def test_the_seed_decides_the_draws_however_the_likelihood_is_called():
    def in_place(particles, data):
        particles -= data[0]
        return -0.5 * (particles[:, 0] / data[1]) ** 2

    def draws(function, **options):
        return sample(function, DATA, ["x"], **BRIEF, **options).posterior["person_value"]

    np.testing.assert_array_equal(draws(normal), draws(all_normal, vectorised=True))
    np.testing.assert_array_equal(draws(normal), draws(in_place))
    assert not np.array_equal(draws(normal), draws(normal, seed=2))


def test_adaptation_ends_when_the_slowest_person_has_enough_draws():
    tree = sample(normal, DATA, ["x"], **BRIEF | {"unique": 30, "particles": 2})
    accepted = tree.warmup_sample_stats["person_accepted"][:, tree.attrs["burn"] :]
    assert accepted.sizes["draw"] == tree.attrs["adapt"]
    assert accepted.sum("draw").min() == 30
    assert accepted[:, :-1].sum("draw").min() == 29


def test_start_points_reach_a_likelihood_with_a_bound():
    def bounded(particles, data):
        return np.where(particles[:, 0] > 30, normal(particles - 31, data), -np.inf)

    with pytest.raises(StopsumError, match=r"person 'p0' is -inf at every start.*start_mean"):
        sample(bounded, DATA, ["x"], **BRIEF)
    tree = sample(bounded, DATA, ["x"], start_mean=31, prior_mean=31, **BRIEF)
    assert tree.posterior["person_value"].min() > 30


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        (lambda x, data: np.where(x[:, 0] < 0, np.nan, 0), {}, r"nan for person 'p0' at x = -"),
        (lambda x, data: np.full(len(x), np.inf), {}, "is inf for person 'p0'"),
        (lambda x, data: normal(x, data).sum(), {}, r"shape \(\) .* person 'p0'.* shape \(160,\)"),
        (lambda x, data: x, {}, r"returned shape \(160, 1\)"),
        (lambda x, data: None, {}, r"returned shape \(\) \(object\)"),
        (lambda x, data: x[0, :, 0], {"vectorised": True}, r"all people.* shape \(8, 160\)"),
        (normal, {"particle": 5}, "Did you mean 'particles'"),
        (normal, {"epsilon": 2}, "epsilon: .* less than or equal to 1"),
        (normal, {"prior_covariance": -1}, "prior_covariance takes"),
        (normal, {"start_mean": [1, 2]}, "start_mean takes"),
        (normal, {"adapt": 3}, "could not adapt: after 3 iterations, person 'p"),
    ],
)
def test_a_mistake_is_named(function, options, cause):
    with pytest.raises(StopsumError, match=cause):
        sample(function, DATA, ["x"], **BRIEF | options)
