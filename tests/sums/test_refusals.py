"""Models that the data cannot identify are refused, with the reason."""

import numpy as np
import pytest

from stopsum.datasets.simulated import assigned, crossed
from support import prepared_from, refusal

DATA = "model: sums\nfactors: {group: [a, b]}\ndata: {%s unit: [participant, round], %s}\n"
BOTH = DATA % ("events: events.csv, units: units.csv,", "magnitude: z")
EVENTS_ONLY = DATA % ("events: events.csv,", "magnitude: z")
TOTALS = DATA % ("units: units.csv,", "count: k, total: sum")
FREE = "independent_units: true\n"


def tables(counts=(2, 0, 1, 3, 4)):
    units = crossed(participant=6, round=2)
    units = units.assign(group=assigned(units["participant"], ["a", "b"]), k=np.resize(counts, 12))
    units = units.assign(x=units.index, twice=2 * units.index, sum=100 * units["k"], site="s")
    events = units.loc[units.index.repeat(units["k"])]
    return {"units": units, "events": events.assign(z=np.arange(len(events)) + 100)}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (BOTH + "frequency: group", "Add '+ (1 | participant)'"),
        (
            BOTH + "frequency: (1 | participant)\nmagnitude: group",
            "magnitude.formula: each participant",
        ),
        (BOTH + FREE + "frequency: x + twice", "'twice' cannot be estimated"),
        (
            BOTH + FREE + "frequency: (1 + group | participant)",
            "never changes within one participant",
        ),
        (BOTH + FREE + "frequency: (1 | site)", "'site' has one level"),
        (BOTH + FREE + "frequency: (1 | participant:round)", "cannot be told from the scatter"),
        (EVENTS_ONLY + FREE + "frequency: {hurdle: x}", "needs the units that have no event"),
        (BOTH + FREE + "magnitude: {family: exponential, dispersion: x}", "has none to model"),
        (BOTH + FREE + "magnitude: {unit_effect: false, unit_sd: x}", "no such SD"),
        (TOTALS + FREE + "magnitude: {family: lognormal}", "gamma or exponential"),
        (TOTALS + FREE + "magnitude: {autocorrelation: {order: x}}", "needs the events"),
        (BOTH + "variant: published", "no units without events"),
        (EVENTS_ONLY + "variant: published\nfrequency: (1 | participant)", "no group terms"),
        (BOTH + FREE + "priors: {magnitude: {kapa: 'normal(0, 1)'}}", "Did you mean 'kappa'?"),
        (BOTH + FREE + "priors: {magnitude: {kappa: half_normal(1)}}", "takes normal(MEAN, SD)"),
        (
            BOTH + FREE + "frequency: group\ncontrasts: {c: {of: {group: z}, against: {group: a}}}",
            "'z' is not a level of group",
        ),
    ],
)
def test_refusals(text, reason, tmp_path):
    assert reason in refusal(tmp_path, text, **tables())


@pytest.mark.parametrize(
    ("counts", "text", "reason"),
    [
        ((1, 0), "magnitude: {unit_effect: true}", "no unit has more than one event"),
        ((1, 2), "frequency: {hurdle: true}", "every unit has an event"),
        ((2, 1, 0, 0), "magnitude: group", "'group[b]' cannot be estimated"),
    ],
)
def test_refusals_that_the_counts_cause(counts, text, reason, tmp_path):
    assert reason in refusal(tmp_path, BOTH + FREE + text, **tables(counts))


@pytest.mark.parametrize(
    ("text", "programs"),
    [
        (BOTH + FREE + "frequency: group", ["sums"]),
        (TOTALS + "frequency: (1 | participant)", ["sums"]),
        (EVENTS_ONLY + "variant: published", ["sums", "sums_published"]),
    ],
)
def test_a_study_needs_only_the_programs_that_it_uses(text, programs, tmp_path):
    assert prepared_from(tmp_path, text, **tables()).record["programs"] == programs
