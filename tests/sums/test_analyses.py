"""Whole analyses of small studies that trip up hand-built models."""

import numpy as np
import pandas as pd
import pytest

from support import analyse

STUDY = """
model: sums
data: {{events: events.csv, {units} unit: id, magnitude: z, {data}}}
sampler: {{chains: 2, draws: 500}}
{rest}
"""


def run(folder, units, rng, rest="", data="", with_units=True, size=300.0, fits=None):
    """Events of about `size`, for the counts in units["k"]."""
    units = pd.DataFrame(units).rename_axis("id").reset_index().assign(size=size)
    events = units.loc[units.index.repeat(units["k"])]
    events = events.assign(z=events["size"] * rng.gamma(100, 0.01, len(events)))
    text = STUDY.format(units="units: units.csv," * with_units, data=data, rest=rest)
    return analyse(folder, text, fits, events=events, units=units)


def test_a_unit_with_no_event_counts_and_an_excluded_one_does_not(tmp_path, rng):
    units = {"k": [2, 0, 1, 0] * 40, "lost": [0, 0, 0, 1] * 40}
    sizes = np.tile([150, 0, 300, 0], 40)
    found = run(tmp_path, units, rng, data="exclude: [{column: lost, values: 1}]", size=sizes)
    assert np.exp(found.effects().loc["total Intercept", "mean"]) == pytest.approx(200, rel=0.03)
    assert np.exp(found.effects().loc["total_nonempty Intercept", "mean"]) == pytest.approx(
        300, rel=0.03
    )


@pytest.mark.parametrize("order", [["low", "high"], ["high", "low"]])
def test_the_declared_reference_holds_whatever_the_order_of_rows(order, tmp_path, rng):
    units = pd.DataFrame({"load": order * 30})
    units["k"] = np.where(units["load"] == "high", 4, 2)
    found = run(tmp_path, units, rng, "factors: {load: [low, high]}\nfrequency: load")
    assert np.exp(found.effects().loc["frequency load[high]", "mean"]) == pytest.approx(2, rel=0.02)


def test_seconds_and_milliseconds_give_the_same_ratios(tmp_path, rng):
    units = {"k": rng.poisson(6, 40), "x": rng.normal(size=40)}
    sizes, rest = rng.lognormal(0, 0.3, 40), "frequency: x\nmagnitude: x"
    fits = ["joint_gamma", "direct"]
    s, ms = (
        run(
            tmp_path, units, np.random.default_rng(2), rest, size=unit * sizes, fits=fits
        ).summary.effects
        for unit in (0.3, 300)
    )
    rescaled = (s["term"] == "Intercept") & s["part"].isin(["magnitude", "total", "total_nonempty"])
    assert (abs(ms["mean"] - s["mean"] - np.log(1000) * rescaled) < 0.15 * s["sd"]).all()
    np.testing.assert_allclose(ms["sd"], s["sd"], rtol=0.15)


@pytest.mark.parametrize("with_units", [True, False])
def test_linked_count_and_size_keep_the_total(with_units, tmp_path, rng):
    k = np.tile([1, 3], 50)
    found = run(tmp_path, {"k": k}, rng, with_units=with_units, size=300 / k)
    assert np.exp(found.effects().loc["total Intercept", "mean"]) == pytest.approx(300, rel=0.03)


UNDER_DISPERSED = {"k": [0] * 20 + [1] * 60 + [2] * 20}


def test_the_default_follows_under_dispersed_counts(tmp_path, rng):
    fit = run(tmp_path, UNDER_DISPERSED, rng).primary
    assert fit["counts"]["family"] == "com_poisson"
    assert fit["details"]["share of empty units"]["median"] == pytest.approx(0.2, abs=0.03)
    assert not fit["warnings"]


def test_a_forced_negative_binomial_converges_and_is_named_as_the_problem(tmp_path, rng):
    fit = run(tmp_path, UNDER_DISPERSED, rng, "frequency: {family: negative_binomial}").primary
    assert not fit["shortfalls"]
    assert "under-dispersed" in str(fit["warnings"])


@pytest.mark.parametrize(
    ("draw", "chosen"),
    [
        (lambda rng: rng.negative_binomial(0.8, 0.05, 1500), ("negative_binomial", False)),
        (lambda rng: rng.poisson(rng.lognormal(2, 1, 1500)), ("poisson_lognormal", False)),
        (
            lambda rng: rng.binomial(12, 0.6, 1500) * rng.binomial(1, 0.7, 1500),
            ("com_poisson", True),
        ),
    ],
)
def test_auto_finds_the_family(draw, chosen, tmp_path, rng):
    fit = run(tmp_path, {"k": draw(rng)}, rng, "magnitude: {unit_effect: false}").primary
    assert fit["counts"]["family"] == chosen[0]
    # AIC adds a needless hurdle one time in six, which does no harm.
    assert fit["counts"]["hurdle"] >= chosen[1]


def test_sparse_counts_behind_a_hurdle_mix(tmp_path, rng):
    """So few units have two events that the dispersion roams far from its mode."""
    rest = "frequency: {family: poisson_lognormal, hurdle: true}"
    fit = run(tmp_path, {"k": rng.negative_binomial(8, 8 / 8.12, 20_000)}, rng, rest).primary
    assert fit["convergence"]["rhat"] < 1.05


def test_splitting_a_year_in_two_leaves_a_poisson_fit_unchanged(tmp_path, rng):
    halves = pd.DataFrame({"k": rng.poisson(1, 120), "years": 0.5, "x": np.arange(120) // 2 % 5})
    whole = halves.groupby(halves.index // 2).agg({"k": "sum", "years": "sum", "x": "first"})
    rest = "frequency: {formula: x, family: poisson}\ndependence: false"
    split, joined = (
        run(tmp_path, units, rng, rest, "exposure: years")
        .effects()
        .filter(like="frequency", axis=0)
        for units in (halves, whole)
    )
    assert (abs(split["mean"] - joined["mean"]) < 0.15 * joined["sd"]).all()
    np.testing.assert_allclose(split["sd"], joined["sd"], rtol=0.15)


def test_magnitudes_that_change_with_exposure_are_named_with_the_term_to_add(tmp_path, rng):
    years = rng.uniform(0.1, 1, 200).round(2)
    units = {"k": rng.poisson(2 * years), "years": years}
    left_out, added = (
        str(
            run(tmp_path, units, rng, rest, "exposure: years", size=100 / years**0.5).primary[
                "warnings"
            ]
        )
        for rest in ("", "magnitude: log(years)")
    )
    assert "+ log(years)" in left_out
    assert "log(years)" not in added


def test_effects_do_not_depend_on_the_coding(tmp_path, rng):
    units = {"k": rng.poisson(5, 90), "a": ["x", "y", "z"] * 30}
    treatment, *others = (
        run(
            tmp_path, units, np.random.default_rng(2), f"factors: {{a: [x, y, z]}}\n{rest}"
        ).effects()
        for rest in ("frequency: a", "frequency: a\ncoding: sum", "frequency: 0 + a")
    )
    for other in others:
        assert (abs(other["mean"] - treatment["mean"]) < 0.2 * treatment["sd"]).all()


def test_a_prior_on_one_term_is_used_in_its_own_unit(tmp_path, rng):
    units = {"k": rng.poisson(5, 40), "age": rng.normal(40, 10, 40)}
    rest = "frequency: age\npriors: {frequency: {age: 'normal(0.02, 0.0001)'}}"
    age = run(tmp_path, units, rng, rest).parameters().loc["frequency age"]
    assert (age["mean"], age["sd"]) == pytest.approx((0.02, 0.0001), rel=0.15)


def test_the_direct_model_includes_the_zeros(tmp_path, rng):
    units = {"k": [1, 1, 1, 0, 1, 0, 1, 0] * 40, "a": ["x", "y"] * 160}
    rest = "factors: {a: [x, y]}\nfrequency: a"
    direct = run(tmp_path, units, rng, rest, fits=["joint_gamma", "direct"]).effects("direct")[
        "mean"
    ]
    assert np.exp(direct["total a[y]"]) == pytest.approx(0.25, rel=0.08)
    assert np.exp(direct["total_nonempty a[y]"]) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("family", ["gamma", "lognormal"])
def test_the_published_variant_adds_its_coefficients(family, tmp_path, rng):
    b = np.arange(80) % 2
    units = {"k": rng.negative_binomial(10, 10 / (10 + 20 * np.exp(0.3 * b))), "b": b}
    rest = f"variant: published\nfrequency: b\nmagnitude: {{formula: b, family: {family}}}"
    found = run(tmp_path, units, rng, rest, size=rng.lognormal(5 + 0.2 * b, 0.2))
    total, coefficients = found.effects().loc["total b"], found.parameters()["mean"]
    assert found.study.fits == [f"published_{family}", "direct"]
    assert total["mean"] == pytest.approx(
        coefficients[["frequency b", "magnitude b"]].sum(), abs=1e-3
    )
    assert abs(total["mean"] - 0.5) < 4 * total["sd"]
