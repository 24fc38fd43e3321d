"""A next study's model and true values, checked before anything is simulated."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stopsum.classical.planning.designs import ORDER, pilot_units, stated_units
from stopsum.classical.schema import PARTS, Power
from stopsum.classical.terms import term_weights
from stopsum.core.prepared import Prepared
from stopsum.core.seeds import study_rng
from stopsum.core.table import stop_on
from stopsum.core.truth import true_population, true_values
from stopsum.errors import StopsumError, did_you_mean
from stopsum.sums.build import CountChoice, build_model, stated_counts
from stopsum.sums.check import check
from stopsum.sums.data import Observed
from stopsum.sums.effects import effect_draws
from stopsum.sums.formulas import formulas_of
from stopsum.sums.model import SumsModel
from stopsum.sums.schema import Autocorrelation, SumsStudy
from stopsum.sums.simulate import Simulator

MOST_UNITS, MOST_EVENTS = 100_000, 5_000_000
# The names that parameters.csv gives on the natural scale: what each sets, and how.
NATURAL = {
    ("negative_binomial", "frequency shape"): ("log(dispersion)", lambda v: v**-0.5 - 0.01),
    ("poisson_lognormal", "frequency rate_sd"): ("log(dispersion)", lambda v: v),
    ("com_poisson", "frequency nu"): ("log(dispersion)", lambda v: v - 1),
    ("gamma", "magnitude shape"): ("log(dispersion)", lambda v: v**-0.5),
    ("lognormal", "magnitude sigma"): ("log(dispersion)", lambda v: v),
    ("inverse_gaussian", "magnitude cv"): ("log(dispersion)", lambda v: v),
    (None, "magnitude unit_sd"): ("log(unit_sd)", lambda v: v),
}


@dataclass(frozen=True)
class Pilot:
    model: SumsModel
    counts: CountChoice
    estimates: Mapping[str, float]


class Scenario:
    """One design of the next study."""

    def __init__(self, study: SumsStudy, pilot: Pilot | None, people: int, trials: int) -> None:
        assert study.power
        self.power: Power = study.power
        self.pilot, self.people = pilot, people
        self.counts = pilot.counts if pilot else stated_counts(study)
        self._stop(_unsupported(study, pilot), study)
        if people * max(trials, 1) > MOST_UNITS:
            self._stop([f"a design can have {MOST_UNITS:,} units at most."], study)
        if pilot:
            units = pilot_units(study, pilot.model.observed.units, people, trials)
        else:
            units = stated_units(study, people, trials)
        self.study, self.trials = _next_study(study, pilot), len(units) // people
        if self.trials == 1 and any(formula.groups for formula in formulas_of(study).values()):
            self._stop(["with a group term, power.trials must be 2 or more."], study)

        n = 2 + np.arange(len(units)) % 2
        if pilot.model.frequency.spec.hurdle if pilot else self.counts.hurdle:
            n[-1] = 0  # a model has a hurdle only if some unit is empty
        units, magnitude = units.assign(n=n, total=1.0 * n), study.data.magnitude
        long = pd.DataFrame({magnitude: 1.0 + np.arange(n.sum()) % 2} if magnitude else {})
        try:
            check(self.study, Prepared(long, units, {}))
        except StopsumError as error:
            where = f"{study.path}: power, with {people} people and {self.trials} trial(s) each:"
            raise StopsumError(
                *(p.replace(f"{study.path}:", where) for p in error.problems)
            ) from None
        self.model = self.model_of(Observed.of(self.study, Prepared(long, units, {})))
        self.truth = self._truth()
        hierarchy = self.model.hierarchy
        self.coefficients, *spreads = hierarchy.split(true_population(hierarchy, self.truth))
        self.covariances = hierarchy.covariances(*spreads)
        self.terms = self._terms()

    def model_of(self, observed: Observed) -> SumsModel:
        return build_model(self.study, observed, self.study.fits[0], self.counts)

    def _stop(self, problems: list[str], study: SumsStudy | None = None) -> None:
        stop_on([f"{(study or self.study).path}: power: {problem}" for problem in problems])

    def _truth(self) -> dict[str, float]:
        model = self.pilot.model if self.pilot else self.model
        hierarchy, problems = model.hierarchy, []
        names = hierarchy.population_labels
        families = (None, model.frequency.family, model.magnitude.spec.family)
        natural = {
            name: (target, convert)
            for (family, name), (term, convert) in NATURAL.items()
            if family in families and (target := f"{name.split()[0]} {term}") in names
        }
        truth = dict(self.pilot.estimates) if self.pilot else {}
        for name, value in self.power.parameters.items():
            if name in natural and value > 0 and (converted := natural[name][1](value)) > 0:
                truth[natural[name][0]] = np.log(converted)
            elif name in natural or (" sd(" in name and value < 0):
                problems.append(f"'{name}' cannot be {value:g}.")
            elif name in names:
                truth[name] = value
            else:
                known = [*names, *natural]
                hint = did_you_mean(name, known) or f" It has: {', '.join(known)}."
                problems.append(f"the model has no parameter '{name}'.{hint}")
        self._stop(problems)
        # Slopes, kappa and correlations default to zero. No default would suit the others.
        spoken = {target: name for name, (target, _) in natural.items()}
        needed = [
            " ".join(hierarchy.coefficient_names[at.start + column])
            for part, at in hierarchy.coefficients.items()
            if part != "kappa" and not part.endswith("_lag")
            for column in hierarchy.designs[part].constant
        ] + [" ".join(name) for name in hierarchy.sd_names]
        if lacking := [f"'{spoken.get(name, name)}'" for name in needed if name not in truth]:
            self._stop([f"give a value under power.parameters for {', '.join(lacking)}."])
        coefficients, sds, correlations = hierarchy.split(true_population(hierarchy, truth))
        for matrix in hierarchy.covariances(1 + 0 * sds, correlations):
            if np.linalg.eigvalsh(matrix).min() < 1e-9:
                self._stop(["the correlations are impossible together, or not inside -1 to 1."])
        self.stated = truth
        return truth | self._recoded(coefficients) if self.pilot else truth

    def _recoded(self, coefficients: np.ndarray) -> dict[str, float]:
        """center(x) and scale(x) follow the rows at hand, so the same line needs new numbers."""
        assert self.pilot
        old, new, units = (
            self.pilot.model.hierarchy,
            self.model.hierarchy,
            self.model.observed.units,
        )
        recoded: dict[str, float] = {}
        for part in old.parts:
            values = old.typical(part, units, coefficients)
            solved = np.linalg.lstsq(new.designs[part].matrix(units), values)[0]
            names = map(" ".join, new.coefficient_names[new.coefficients[part]])
            recoded |= dict(zip(names, solved, strict=True))
        return recoded

    def _terms(self) -> list[str]:
        units = self.model.observed.units
        known = list(term_weights(self.study, units, self.model.hierarchy.designs["frequency"]))
        listing = f" There are: {', '.join(known)}."
        self._stop(
            [
                f"there is no term '{term}'.{did_you_mean(term, known) or listing}"
                for term in self.power.terms or ()
                if term not in known
            ]
            if known
            else ["the formulas have no predictor, so there is no effect to test."]
        )
        return self.power.terms or known

    @cached_property
    def effects(self) -> dict[tuple[str, str], float]:
        """The true ones, as effects.csv defines them."""
        with np.errstate(all="ignore"):
            found = effect_draws(self.study, self.model, self.coefficients[None])
        return {(part, term): float(found[part, term][0]) for term in self.terms for part in PARTS}

    def check_size(self) -> None:
        predictor = self.model.hierarchy.predictor(self._values(np.random.default_rng(0)))
        if np.exp(predictor[self.model.frequency.rows].clip(max=50)).sum() > MOST_EVENTS:
            self._stop(
                [
                    f"a study of {self.people} people would have over {MOST_EVENTS:,} events. "
                    "Intercepts are logs: for a mean count of 20, write log(20)."
                ]
            )
        if predictor[self.model.hierarchy.row_of["magnitude"]].max() > 50:
            self._stop(["magnitudes are logs too: for a typical size of 250, write log(250)."])

    def _values(self, rng: np.random.Generator) -> np.ndarray:
        return true_values(self.model.hierarchy, self.truth, rng)

    def studies(self, count: int) -> Iterator[Observed]:
        """The same ones, in the same order, every time."""
        rng = study_rng(self.study.seed, "power", str(self.people), str(self.trials))
        simulate = Simulator(self.model)
        return (simulate(self._values(rng), rng) for _ in range(count))


def _unsupported(study: SumsStudy, pilot: Pilot | None) -> list[str]:
    assert study.power
    formulas, person = formulas_of(study), study.data.person
    others = {g for formula in formulas.values() for g in formula.groups} - {(person,)}
    moves_mean = formulas["unit_sd"].columns + formulas["dispersion"].columns * (
        study.magnitude.family[0] == "lognormal"
    )
    reasons: dict[str, object] = {
        "it needs the joint model. Add 'joint' to variant.": "joint" not in study.variant,
        f"the only grouping that it takes is '{person}', not "
        f"'{', '.join(sorted(map(':'.join, others)))}'.": others,
        "it takes no event-level predictors.": pilot and pilot.model.observed.has_event_columns,
        "its test cannot see an effect that acts on the mean through a spread. Remove the "
        "magnitude.unit_sd formula, and a lognormal's dispersion formula.": moves_mean,
        "a pilot shows what varies within a person. Remove power.within.": (
            pilot and study.power.within
        ),
    }
    return [reason for reason, applies in reasons.items() if applies]


def _next_study(study: SumsStudy, pilot: Pilot | None) -> SumsStudy:
    """The primary model alone, with no part that the pilot could not estimate."""
    magnitude: dict[str, object] = {"family": study.magnitude.family[:1]}
    if pilot and not pilot.model.magnitude.spec.unit_sd:
        magnitude["unit_effect"] = False
    lag = study.frequency.autocorrelation and Autocorrelation(order=ORDER)
    return study.model_copy(
        update={
            "variant": ["joint"],
            "frequency": study.frequency.model_copy(update={"autocorrelation": lag}),
            "magnitude": study.magnitude.model_copy(update=magnitude),
        }
    )
