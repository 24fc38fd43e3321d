"""Start points, and the burn, adapt and sample stages."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from stopsum.errors import StopsumError
from stopsum.pmwg.group import Normal, gibbs_step
from stopsum.pmwg.particles import (
    Conditional,
    LogLikelihood,
    choose,
    evaluate,
    features,
    fit_conditional,
    particle_step,
    picked,
)
from stopsum.pmwg.rescaling import rescaling_step
from stopsum.pmwg.settings import Settings

START_ROUNDS = 20
TUNED_ACCEPTANCE = 0.55
WIDTHS = (0.05, 1.5)
DRAWS_A_REGRESSOR = 5  # that the conditional normal needs
PROGRESS_EVERY = 500


@dataclass(frozen=True)
class Stage:
    """Arrays are chain x iteration, then people, then parameters."""

    group: Normal
    own: np.ndarray
    log_likelihood: np.ndarray
    accepted: np.ndarray

    def __len__(self) -> int:
        return self.own.shape[1]


@dataclass
class _Trace:
    rows: list[tuple[np.ndarray, ...]] = field(default_factory=list)

    def stage(self) -> Stage:
        mean, root, *rest = (np.stack(column, axis=1) for column in zip(*self.rows, strict=True))
        return Stage(Normal(mean, root), *rest)


class Chains:
    """All chains move together, so that one call of the likelihood serves them all."""

    def __init__(
        self,
        log_likelihood: LogLikelihood,
        names: Sequence[str],
        prior: Normal,
        start: Normal,
        settings: Settings,
        rng: np.random.Generator,
        progress: bool = False,
    ) -> None:
        """`names` are the people's, and `start` has a mean for each chain."""
        self.log_likelihood, self.names, self.prior = log_likelihood, names, prior
        self.settings, self.rng, self.progress = settings, rng, progress
        self.group = Normal(start.mean, np.tile(start.root, (settings.chains, 1, 1)))
        self.epsilon = np.full((len(names), settings.chains), settings.epsilon or 0.5)
        self.widths = np.full(prior.mean.size, 0.3)  # of the rescaling step, by parameter
        self.conditional: Conditional | None = None
        self._start_people()

    def _start_people(self) -> None:
        """Importance resampling from the start group, again while someone has no valid particle."""
        shape = (*self.epsilon.shape, self.settings.particles, self.prior.mean.size)
        particles, values = np.zeros(shape), np.full(shape[:-1], -np.inf)
        for _ in range(START_ROUNDS):
            lacking = np.isneginf(values).all(axis=-1)
            particles[lacking] = self.group.place(self.rng.standard_normal(shape))[lacking]
            values = evaluate(self.log_likelihood, particles)
            if not (stuck := np.isneginf(values).all(axis=-1).any(axis=-1)).any():
                self.people = picked(particles, values, choose(values, self.rng))
                return
        raise StopsumError(
            f"The log-likelihood of person '{self.names[int(stuck.argmax())]}' is -inf at "
            "every start point. Set start_mean and start_covariance to where the data are possible."
        )

    def _iterate(self, trace: _Trace, particles: int, tuning: float = 0.0) -> None:
        """`tuning` is how far the proposals' widths follow their acceptance."""
        self.group = gibbs_step(self.group, self.people.values, self.prior, self.rng)
        # A parameter that allows wide steps is one that needs them.
        at = int(choose(2 * np.log(self.widths), self.rng)[0])
        self.people, self.group, stretched = rescaling_step(
            self.log_likelihood, self.people, self.group, at, self.widths[at], self.rng
        )
        before = self.people.values
        self.people, moved_locally = particle_step(
            *(self.log_likelihood, self.people, self.group, self.conditional),
            *(particles, self.epsilon, self.rng),
        )
        values = self.people.values
        own = (values, self.people.log_likelihood, (values != before).any(axis=-1))
        trace.rows.append((self.group.mean, self.group.root, *(x.swapaxes(0, 1) for x in own)))
        if tuning:
            self.widths[at] *= np.exp(tuning * (stretched.mean() - TUNED_ACCEPTANCE))
            self.widths = self.widths.clip(*WIDTHS)
        if tuning and self.settings.epsilon is None:
            change = np.exp(tuning * (moved_locally - TUNED_ACCEPTANCE))
            self.epsilon = np.minimum(self.epsilon * change, 1.0)

    def _show(self, name: str, trace: _Trace, is_last: bool) -> None:
        if self.progress and (is_last or len(trace.rows) % PROGRESS_EVERY == 0):
            rates = np.mean([row[-1] for row in trace.rows], axis=(0, 1))
            print(
                f"PMwG {name}: {len(trace.rows):,} iterations{', done' if is_last else ''}. "
                f"Acceptance {rates.mean():.0%} (lowest for one person: {rates.min():.0%})",
                file=sys.stderr,
            )

    def burn(self) -> Stage:
        trace, total = _Trace(), self.settings.burn
        for done in range(1, total + 1):
            self._iterate(trace, self.settings.particles, tuning=done**-0.3)
            self._show("burn", trace, done == total)
        return trace.stage()

    def adapt(self) -> Stage:
        """Ends once every person has enough distinct draws, in every chain."""
        settings, trace = self.settings, _Trace()
        regressors = features(self.group).shape[-1] + self.prior.mean.size
        needed = max(settings.unique, -(-DRAWS_A_REGRESSOR * regressors // settings.chains))
        distinct = np.zeros(self.epsilon.T.shape, int)
        while distinct.min() < needed:
            if len(trace.rows) == settings.adapt:
                slowest = int(distinct.min(axis=0).argmin())
                raise StopsumError(
                    f"PMwG could not adapt: after {settings.adapt:,} iterations, person "
                    f"'{self.names[slowest]}' has {distinct.min()} distinct "
                    f"draws of the {needed} needed. Raise adapt or particles, or lower epsilon."
                )
            self._iterate(trace, settings.particles)
            distinct += trace.rows[-1][-1]
            self._show("adapt", trace, distinct.min() >= needed)
        stage = trace.stage()
        mean, root, own = map(np.concatenate, (stage.group.mean, stage.group.root, stage.own))
        self.conditional = fit_conditional(Normal(mean, root), own.swapaxes(0, 1))
        return stage

    def sample(self, draws: int) -> Stage:
        """The proposal no longer changes, so that each chain is a Markov chain."""
        trace = _Trace()
        for done in range(1, draws + 1):
            self._iterate(trace, self.settings.sample_particles)
            self._show("sample", trace, done == draws)
        return trace.stage()


def scattered_means(prior: Normal, chains: int, rng: np.random.Generator) -> np.ndarray:
    """Start points from the prior, narrowed where it is wider than 1 SD."""
    narrowing = np.maximum(np.sqrt(np.diag(prior.covariance)), 1.0)
    return prior.mean + rng.standard_normal((chains, prior.mean.size)) @ prior.root.T / narrowing
