"""One fit's deviance, and its leave-one-out scores by point and by person."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from stopsum.core.findings import Scoring
from stopsum.core.likelihood import Sample, by_part, by_point
from stopsum.core.people import People
from stopsum.core.posterior import Posterior
from stopsum.core.refit import sample_without

MAX_ROUNDS = 8  # each mends one point of every person
MAX_INTEGRATED = 3000  # points times effects of a person, past which a refit is cheaper
MAX_REFITS = 5
FOLD_SHARE = 0.05  # of the points, that one refit may leave out while refits are to be had
# Past the widest so many points, weights this even are used as they are, with no Pareto fit.
ALWAYS_SMOOTHED, EVEN = 100, 0.25
INFLUENCES = 200  # points whose influence on the effects is worked out

PERSON = "participant"


@dataclass
class Loo:
    """Arrays are by point or by person."""

    elpd: np.ndarray
    fitted: np.ndarray  # the log predictive density with nothing left out
    k: np.ndarray  # not a number where the weights are too even to have a tail
    limit: float
    weights: np.ndarray
    rows: np.ndarray  # a row of Scoring.points for each
    widest: dict[int, np.ndarray]  # the draws of the log likelihoods that vary most
    index: np.ndarray  # those draws
    mended: list[int] = field(default_factory=list)  # of high k, and scored another way

    @property
    def high(self) -> np.ndarray:
        return np.flatnonzero(self.k > self.limit)

    @property
    def unsure(self) -> np.ndarray:
        return np.setdiff1d(self.high, self.mended).astype(int)


@dataclass
class Scores:
    deviance: dict[str, tuple[float, float]]  # by part: the mean, and its excess over the plug-in
    index: np.ndarray  # the draws that were scored
    log_likelihood: np.ndarray  # of all the data, at those draws
    loo: dict[str, Loo] = field(default_factory=dict)  # by what is left out


def score(scoring: Scoring, posterior: Posterior, by_person: bool, seed: int) -> Scores:
    hierarchy, weights = scoring.model.hierarchy, scoring.weights
    cost = len(weights) * (1 if scoring.cross_validated else 4)
    sample = Sample.of(posterior, hierarchy, cost)
    pointwise, summed, start = np.empty((len(sample.values), len(weights))), [], 0
    for parts in by_part(scoring, sample.values):
        total = np.sum(list(parts.values()), axis=0)
        pointwise[start : (start := start + len(total))] = total
        summed.append([values @ weights for values in parts.values()])
    by_draw = np.hstack(summed)
    (at_mean,) = by_part(scoring, sample.values.mean(axis=0, keepdims=True))
    deviance = {
        part: (-2 * draws.mean(), 2 * (values[0] @ weights - draws.mean()))
        for (part, values), draws in zip(at_mean.items(), by_draw, strict=True)
    }
    scores = Scores(deviance, sample.index, by_draw.sum(axis=0))
    if not scoring.cross_validated:
        return scores

    each = np.arange(len(weights))
    people = People(scoring, sample.values.mean(axis=0)) if scoring.person else None
    # With few points a person, each has a strong hold on the person's effects, and importance
    # sampling flatters a fit, the more so the fewer its draws. So those effects always go.
    integrates = people and people.blocks and len(weights) * people.size <= MAX_INTEGRATED
    is_thin = people and integrates and np.bincount(people.of_point).max() <= MAX_ROUNDS
    loo = scores.loo[scoring.point] = psis(pointwise, weights, each, sample.index, not is_thin)
    if people and (by_person or (integrates and (is_thin or len(loo.high)))):
        sample = Sample.of(posterior, hierarchy, len(weights) * max(2 * people.size, 1))
        of_people = people.log_likelihood(sample)
        if integrates:
            _integrate_people(loo, each if is_thin else loo.high, people, sample, of_people)
    _refit(
        loo,
        scoring,
        lambda fold: weights - np.isin(each, fold),
        lambda drawn: by_point(scoring, drawn.values),
        seed,
    )
    if people and by_person:
        scores.loo[PERSON] = psis(of_people, np.ones(len(people.first)), people.first, sample.index)
        _refit(
            scores.loo[PERSON],
            scoring,
            lambda fold: weights * ~np.isin(people.of_point, fold),
            people.log_likelihood,
            seed,
        )
    return scores


def psis(
    log_likelihood: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    index: np.ndarray,
    smoothed: bool = True,
) -> Loo:
    """From draws by points."""
    draws, size = log_likelihood.shape
    elpd, fitted, spread = np.empty((3, size))
    for chunk in np.array_split(np.arange(size), -(-size // 1000)):
        some = log_likelihood[:, chunk]
        elpd[chunk] = np.log(draws) - logsumexp(-some, axis=0)
        fitted[chunk] = logsumexp(some, axis=0) - np.log(draws)
        spread[chunk] = some.std(axis=0)
    widest = np.argsort(-spread)
    uneven = widest[: max(ALWAYS_SMOOTHED, int((spread > EVEN).sum())) if smoothed else 0]
    k = np.full(size, np.nan)
    for at in uneven[spread[uneven] > 1e-9]:
        log_weights, k[at] = array_stats.psislw(log_likelihood[:, at])  # which it negates
        elpd[at] = np.logaddexp.reduce(log_weights + log_likelihood[:, at])
        if np.isnan(k[at]) and spread[at] > 1:
            k[at] = np.inf  # one draw has all the weight
    kept = {int(at): log_likelihood[:, at].copy() for at in widest[:INFLUENCES]}
    limit = min(1 - 1 / np.log10(draws), 0.7)
    return Loo(elpd, fitted, k, limit, weights, rows, kept, index)


def _integrate_people(
    loo: Loo, points: np.ndarray, people: People, sample: Sample, of_people: np.ndarray
) -> None:
    """Scores those points anew, with their person's effects integrated out as well.

    A point's likelihood is then its person's, over that of the person's other points.
    """
    folds: list[np.ndarray] = []
    given_rest, half = [], sample.every(2)
    while len(points) and len(folds) < MAX_ROUNDS:
        person, first = np.unique(people.of_point[points], return_index=True)
        folds.append(points[first])
        points = np.delete(points, first)
        kept = loo.weights - np.isin(np.arange(len(loo.weights)), folds[-1])
        given_rest.append((of_people[::2] - people.log_likelihood(half, kept))[:, person])
    if folds:
        done = np.concatenate(folds)
        again = psis(np.hstack(given_rest), loo.weights[done], done, half.index)
        loo.elpd[done] = again.elpd
        was_high = loo.k[done] > loo.limit
        loo.k[done[~was_high]] = again.k[~was_high]
        loo.mended += list(done[was_high & ~(again.k > loo.limit)])


def _refit(
    loo: Loo,
    scoring: Scoring,
    kept_without: Callable[[np.ndarray], np.ndarray],
    log_likelihood: Callable[[Sample], np.ndarray],
    seed: int,
) -> None:
    """Scores each point of high k on a fit that has not seen it. Neighbours go to other folds."""
    high = loo.unsure
    if not len(high) or not scoring.on_fewer:
        return
    folds = min(-(-len(high) // max(int(FOLD_SHARE * loo.weights.sum()), 1)), MAX_REFITS)
    for fold in (high[start::folds] for start in range(folds)):
        if drawn := sample_without(scoring, kept_without(fold), seed):
            held_out = log_likelihood(drawn)[:, fold]
            loo.elpd[fold] = logsumexp(held_out, axis=0) - np.log(len(held_out))
            loo.mended += list(fold)
