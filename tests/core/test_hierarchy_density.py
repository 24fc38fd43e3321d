"""The sampler's coordinates change nothing: priors and Jacobians against plain matrix algebra."""

import numpy as np
from scipy import sparse, stats

from stan_draws import raw_draws
from stopsum.calibration.sums_designs import study_of, two_groups
from stopsum.core.coordinates import Space
from stopsum.sums.build import build_model
from stopsum.sums.simulate import blank_model, invent

FORMULA = "group + x + (1 + x | participant) + (1 | round)"


def numeric_log_jacobian(function, at):
    steps = 1e-6 * np.eye(len(at))
    return np.linalg.slogdet([(function(at + s) - function(at - s)) / 2e-6 for s in steps])[1]


def plain_global(data, standard):
    deviation = data["global_root"] @ standard
    bent = data["warped"] - 1
    deviation[bent] = np.log(np.log2(1 + 4 ** deviation[bent]))
    return data["global_centre"] + deviation


def plain_effects(hierarchy, data, global_, covariances, standard):
    """Level by level. Returns the effects, their log density and the log Jacobian."""
    size = hierarchy.n_coefficients
    deviation = (global_ - data["global_centre"])[:size]
    cross = sparse.csr_array(
        (data["cross_values"], data["cross_columns"] - 1, data["cross_starts"] - 1),
        shape=(len(standard),) * 2,
    )
    gains, entries = np.exp(data["information_slope"] @ deviation), data["information"]
    effects, log_density, log_jacobian = np.zeros(len(standard)), 0.0, 0.0
    for block, covariance in zip(hierarchy.blocks, covariances, strict=True):
        terms, levels = block.shape
        gain, gains = np.split(gains, [terms])
        own, entries = np.split(entries, [levels * terms * (terms + 1) // 2])
        pull = data["pull"] - data["pull_slope"] @ deviation - cross @ effects
        for level in range(levels):
            at = block.start - size + level + levels * np.arange(terms)
            lower = np.zeros((terms, terms))
            lower[np.tril_indices(terms)] = own[level::levels]
            precision = (lower + np.tril(lower, -1).T) * np.outer(gain, gain) + np.linalg.inv(
                covariance
            )
            root = np.linalg.inv(np.linalg.cholesky(precision)).T
            effects[at] = np.linalg.solve(precision, gain**2 * pull[at]) + root @ standard[at]
            log_density += stats.multivariate_normal.logpdf(effects[at], cov=covariance)
            log_jacobian += np.linalg.slogdet(root)[1]
    return effects, log_density, log_jacobian


def test_crossed_groups_with_slopes(rng):
    units = two_groups(5, rounds=6)
    units["x"] = rng.normal(100, 10, len(units))
    study = study_of(FORMULA, frequency={"family": "negative_binomial"})
    blank = blank_model(study, units)
    truth = {"frequency Intercept": 2, "frequency log(dispersion)": -1}
    truth |= {" ".join(name): 0.3 for name in blank.hierarchy.sd_names if "Intercept" in name[1]}
    model = build_model(study, invent(blank, truth, rng), "joint_gamma")
    hierarchy, prior, space, draws = model.hierarchy, model.prior, Space(model), raw_draws(model)
    assert draws["data"]["cross_size"] > 0

    plain = []
    for at, standard in enumerate(draws["standard_global"]):
        global_ = plain_global(draws["data"], standard)
        coefficients, sds, correlations = space.natural(global_)
        covariances = hierarchy.covariances(sds, correlations)
        effects, log_density, log_jacobian = plain_effects(
            hierarchy, draws["data"], global_, covariances, draws["standard_effects"][at]
        )
        np.testing.assert_allclose(draws["global"][at], global_, atol=1e-10)
        np.testing.assert_allclose(draws["effects"][at], effects, atol=1e-8)
        log_density += stats.norm.logpdf(
            prior.combination @ coefficients, prior.location, prior.scale
        ).sum()
        log_density += stats.halfnorm.logpdf(sds, scale=prior.sd_scale).sum()
        # LKJ(2) is proportional to the determinant of the correlation matrix.
        log_density += sum(np.linalg.slogdet(c)[1] for c in covariances) - 2 * np.log(sds).sum()
        log_jacobian += numeric_log_jacobian(
            lambda u: np.concatenate(space.natural(plain_global(draws["data"], u))), standard
        )
        plain.append(log_density + log_jacobian)
    assert np.ptp((draws["log_prior"] + draws["log_hierarchy"])[:, 0] - plain) < 1e-4
