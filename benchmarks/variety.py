"""Every family and option, by `stopsum run` on two cores, in seconds"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SEED, Cells, Effort
from benchmarks.processes import by_stopsum
from benchmarks.simulated import BY_PERSON, Detection, Sums

from stopsum import load_results
from stopsum.core.programs import executable
from stopsum.paths import STAN

CROSSED = "cue + (1 + cue | participant) + (1 + cue | item)"

STUDIES: dict[str, Sums | Detection] = {
    "defaults": Sums(),
    "two_levels": Sums(120, 1, 50, "group"),
    "poisson_exponential": Sums(
        counts="poisson", frequency={"family": "poisson"}, magnitude={"family": "exponential"}
    ),
    "lognormal": Sums(magnitude={"family": "lognormal"}),
    "inverse_gaussian": Sums(magnitude={"family": "inverse_gaussian"}),
    "poisson_lognormal": Sums(
        count=3, counts="poisson_lognormal", truth={"frequency log(dispersion)": 0}
    ),
    "com_poisson": Sums(count=3, counts="com_poisson", truth={"frequency log(dispersion)": 0.5}),
    "com_poisson_by_unit": Sums(
        count=3,
        formula=f"score + {BY_PERSON}",
        counts="com_poisson",
        truth={"frequency log(dispersion)": 0.5},
    ),
    "hurdle": Sums(frequency={"hurdle": "true"}),
    "scale_formulas": Sums(magnitude={"dispersion": "cue + (1 | participant)", "unit_sd": "group"}),
    "event_predictor": Sums(magnitude={"formula": f"size + {BY_PERSON}"}),
    "lagged_counts": Sums(frequency={"autocorrelation": {"order": "position"}}),
    "lagged_magnitudes": Sums(magnitude={"autocorrelation": {"order": "event"}}),
    "totals_only": Sums(totals_only=True),
    "published": Sums(120, 1, 50, "group", sections={"variant": "published"}),
    "people_and_items": Sums(40, 40, 5, CROSSED),
    "few_people": Sums(people=6),
    "unbalanced": Sums(minority=0.05),
    "no_group_variance": Sums(group_sd=0.001),
    "thin_units": Sums(count=0.5),
    "rich_units": Sums(trials=4, count=400),
    "policies": Sums(
        20_000,
        1,
        0.2,
        "group + score",
        sections={"data": {"exposure": "years"}},
        truth={"magnitude log(dispersion)": 0, "magnitude log(unit_sd)": -0.5},
    ),
    "predicted_rows": Sums(sections={"prediction": {"rows": "units.csv"}}),
    "power_from_pilot": Sums(60, 1, 20, "group", sections={"power": {"people": [60, 120, 240]}}),
    "yes_no": Detection(),
    "yes_no_pmwg": Detection(sections={"sampler": "pmwg"}),
    "ratings": Detection(ratings=6),
    "yes_no_crossed": Detection(
        sensitivity="1 + (1 | participant) + (1 | item)",
        criterion="1 + (1 | participant) + (1 | item)",
    ),
    "few_observers": Detection(people=4, trials=60),
    "alike_observers": Detection(group_sd=0.001),
}


def measure(study: Path) -> Cells:
    """Each step's share is from its first line of output to the next step's."""
    outcome = by_stopsum(study)
    marks = [outcome.first(f": {step}") or 0 for step in ("fit", "summarise", "figures")]
    fits = load_results(study, study.parent).summary["fits"].values()
    notes = ["fell short" for fit in fits if fit["shortfalls"]]
    notes += ["reran" for fit in fits if "rerun_because" in fit]
    times = {"All": outcome.seconds, "Reading": marks[0], "Fits": marks[1] - marks[0]}
    times |= {"Checks": marks[2] - marks[1], "The rest": outcome.seconds - marks[2]}
    return (
        {"Study": f"`{study.stem}`"}
        | {name: f"{seconds:.1f}" for name, seconds in times.items()}
        | {
            "Peak MB": f"{outcome.megabytes:,.0f}",
            "Least ESS": f"{min(fit['convergence']['ess_bulk'] for fit in fits):,.0f}",
            "Note": ", ".join(dict.fromkeys(notes)),
        }
    )


def run(effort: Effort) -> Iterator[Cells]:
    """One run each."""
    for program in STAN.glob("*.stan"):
        executable(program.stem)
    for name in effort.size(list(STUDIES), ["two_levels"]):
        with tempfile.TemporaryDirectory() as folder:
            yield measure(STUDIES[name].write(Path(folder, name), SEED))
