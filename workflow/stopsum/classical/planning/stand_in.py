"""The quick test that stands in for the Bayesian fit, on many simulated studies at once.

Counts and mean magnitudes each get a mixed regression with the study's formula, by penalised
quasi-likelihood. The assumed variances set only its weights. The errors come from how people
differ in each simulated study (a sandwich), which also gives the covariance of the two effects,
so the test of their sum respects any dependence between count and magnitude.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import batched

import numpy as np
from scipy.special import stdtrit

from stopsum.classical.planning.scenario import Scenario
from stopsum.classical.regressions import inverse
from stopsum.classical.terms import term_weights
from stopsum.core.design import Design
from stopsum.sums.count_families import shape_of
from stopsum.sums.data import Observed
from stopsum.sums.formulas import formulas_of

UNITS_AT_ONCE = 50_000
ITERATIONS, CONVERGED = 50, 1e-4
# From the linear predictor to each unit's weight and working residual.
Working = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Estimates:
    """Arrays are studies by terms, and then by people."""

    value: np.ndarray
    influence: np.ndarray
    variance: np.ndarray  # each person's part in it, were the weights right
    shrunk: np.ndarray  # the same, less what fitting takes out of a residual

    def __add__(self, other: "Estimates") -> "Estimates":
        return Estimates(*(getattr(self, name) + value for name, value in vars(other).items()))

    @np.errstate(all="ignore")
    def tested(self, interval: float) -> np.ndarray:
        """The estimate, its error, and the multiple of the error that it must exceed."""
        degrees = self.variance.sum(-1) * self.shrunk.sum(-1) / (self.variance**2).sum(-1)
        error = np.sqrt((self.influence**2).sum(-1))
        return np.array([self.value, error, stdtrit(degrees, (1 + interval) / 2)])


@np.errstate(all="ignore")
def mixed_regression(
    x: np.ndarray, z: np.ndarray, start: np.ndarray, working: Working, contrasts: np.ndarray
) -> Estimates:
    """`x` and `z` are people by trials by columns, and the effects on `z` are standard normal."""
    p, columns, predictor = x.shape[-1], np.concatenate([x, z], axis=-1), start
    for _ in range(ITERATIONS):
        weight, residual = working(predictor)
        weighted = (columns * weight[..., None]).mT
        gram, right = weighted @ columns, np.matvec(weighted, predictor + residual)
        shrink = np.linalg.inv(np.nan_to_num(gram[..., p:, p:]) + np.eye(z.shape[-1]))
        absorbed = gram[..., :p, p:] @ shrink
        information = gram[..., :p, :p] - absorbed @ gram[..., p:, :p]
        score = right[..., :p] - np.matvec(absorbed, right[..., p:])
        covariance = inverse(information.sum(axis=1))
        coefficients = np.matvec(covariance, score.sum(axis=1))[:, None]
        effects = np.matvec(shrink, right[..., p:] - np.matvec(gram[..., p:, :p], coefficients))
        step = np.matvec(x, coefficients) + np.matvec(z, effects) - predictor
        size = np.abs(step).max(axis=(1, 2), keepdims=True)
        predictor = predictor + step / np.maximum(size, 1)
        if not (size > CONVERGED).any():
            break
    reach = (covariance @ contrasts.T)[:, None]
    pulled = information @ reach
    variance = (reach * pulled).sum(axis=-2)
    shrunk = variance - (pulled * (covariance[:, None] @ pulled)).sum(axis=-2)
    influence = np.vecmat(score - np.matvec(information, coefficients), reach)
    # Kauermann and Carroll's correction, for one contrast at a time. One person who alone
    # settles an effect leaves no residual, and so no test.
    matters = variance > 1e-12 * variance.sum(axis=1, keepdims=True)
    kept = np.where(matters, shrunk / variance, 1)
    influence /= np.sqrt(np.where(kept > 1e-6, kept, np.nan))
    value = np.where(size[:, 0] < 10 * CONVERGED, coefficients[:, 0] @ contrasts.T, np.nan)
    return Estimates(value, influence.mT, variance.mT, shrunk.mT)


class StandIn:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.model = scenario, scenario.model
        study, hierarchy, units = scenario.study, self.model.hierarchy, self.model.observed.units
        linked = hierarchy.blocks or study.frequency.autocorrelation
        self.shape = (scenario.people, scenario.trials) if linked else (len(units), 1)
        formulas = formulas_of(study)
        if self.model.frequency.spec.hurdle:
            formulas["frequency"] |= formulas["occurrence"]
        self.x, self.z, self.contrasts = {}, {}, {}
        for part in ("frequency", "magnitude"):
            design = Design(formulas[part].terms, units, study.coding)
            weights = term_weights(study, units, design)
            self.contrasts[part] = np.array([weights[term] for term in scenario.terms])
            self.x[part] = design.matrix(units).reshape(*self.shape, -1)
            self.z[part] = self._group_columns(part)
        self.contrasts["total"] = np.hstack(list(self.contrasts.values()))

    def _group_columns(self, part: str) -> np.ndarray:
        hierarchy, units = self.model.hierarchy, self.model.observed.units
        for block, covariance in zip(hierarchy.blocks, self.scenario.covariances, strict=True):
            if own := [at for at, term in enumerate(block.terms) if term[0] == part]:
                values, vectors = np.linalg.eigh(covariance[np.ix_(own, own)])
                root = vectors * np.sqrt(values.clip(0))
                return (block.designs[part].matrix(units) @ root).reshape(*self.shape, -1)
        return np.zeros((*self.shape, 0))

    def _assumed(self, part: str, absent: float = 0.0) -> np.ndarray:
        hierarchy, units = self.model.hierarchy, self.model.observed.units
        if part not in hierarchy.parts:
            return np.full(self.shape, absent)
        return hierarchy.typical(part, units, self.scenario.coefficients).reshape(self.shape)

    def _count_precision(self, mean: np.ndarray, log_dispersion: np.ndarray) -> np.ndarray:
        """mean^2 / variance."""
        family = self.model.frequency.family
        if family == "negative_binomial":
            return mean / (1 + mean / shape_of(log_dispersion))
        if family == "poisson_lognormal":
            return mean / (1 + mean * np.expm1(np.exp(2 * log_dispersion)))
        return mean * (1 + np.exp(log_dispersion) * (family == "com_poisson"))

    def _frequency(self, n: np.ndarray) -> Estimates:
        observed, dispersion = self.model.observed, self._assumed("count_dispersion")
        offset = observed.log_exposure(observed.units).reshape(self.shape)

        def working(predictor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            mean = np.exp(predictor + offset)
            return self._count_precision(mean, dispersion), n / mean - 1

        rate = (n.sum(axis=(1, 2), keepdims=True) + 0.5) / np.exp(offset).sum()
        return self._regress("frequency", np.log((n / np.exp(offset) + rate) / 2), working)

    def _magnitude(self, n: np.ndarray, summed: np.ndarray) -> Estimates:
        """`summed` is of the logs for a lognormal, and of the magnitudes otherwise."""
        filled, events = n > 0, np.maximum(n, 1)
        within = np.exp(2 * self._assumed("dispersion")) / events
        # Through kappa, the scatter of a log count is scatter of the magnitudes.
        typical = np.maximum(np.exp(self._assumed("frequency")), 2)
        of_count = 1 / self._count_precision(typical, self._assumed("count_dispersion"))
        between = np.exp(2 * self._assumed("unit_sd", -np.inf))
        between = between + self._assumed("kappa") ** 2 * of_count
        weight, means = filled / (between + within), np.where(filled, summed / events, 1)
        if self.model.magnitude.spec.family == "lognormal":
            logs = means
        elif (between * typical).mean() > np.exp(2 * self._assumed("dispersion")).mean():
            # Where units differ more than their events do, logs lose less than a gamma does.
            logs = np.log(means) + within / 2
        else:
            overall = summed.sum(axis=(1, 2)) / np.maximum(n.sum(axis=(1, 2)), 1) + 1e-300
            start = np.log(overall)[:, None, None] + 0 * means
            return self._regress("magnitude", start, lambda at: (weight, means / np.exp(at) - 1))
        return self._regress("magnitude", logs, lambda at: (weight, logs - at))

    def _regress(self, part: str, start: np.ndarray, working: Working) -> Estimates:
        return mixed_regression(self.x[part], self.z[part], start, working, self.contrasts[part])

    def _statistics(self, observed: Observed) -> np.ndarray:
        summed = observed.total
        if self.model.magnitude.spec.family == "lognormal":
            assert observed.magnitudes is not None
            summed = np.bincount(observed.unit_of, np.log(observed.magnitudes), len(summed))
        return np.array([observed.n, summed]).reshape(2, *self.shape)

    def __call__(self, studies: Iterable[Observed]) -> dict[tuple[str, str], np.ndarray]:
        """By part and term: each study's estimate, error and critical value; NaN if it failed.

        A term that is not in a part's formula has no test there.
        """
        pieces: dict[str, list[np.ndarray]] = {part: [] for part in self.contrasts}
        at_once = max(UNITS_AT_ONCE // len(self.model.observed.n), 1)
        for some in batched(map(self._statistics, studies), at_once):
            n, summed = np.stack(some, axis=1)
            found = {"frequency": self._frequency(n), "magnitude": self._magnitude(n, summed)}
            found["total"] = found["frequency"] + found["magnitude"]
            for part, estimates in found.items():
                pieces[part].append(estimates.tested(self.scenario.study.interval))
        return {
            (part, term): np.concatenate(pieces[part], axis=1)[..., at]
            for at, term in enumerate(self.scenario.terms)
            for part, contrasts in self.contrasts.items()
            if contrasts[at].any()
        }
