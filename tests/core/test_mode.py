"""Studies on which the search for the mode, or the mode itself, misleads."""

import numpy as np
import pandas as pd
import pytest

from detection import RATINGS, answered, study
from detection import design as trials_of
from reporting import design, events, sums_study
from stopsum.analysis import prepare
from stopsum.core.sampling import Nuts
from stopsum.core.schema import Sampler
from stopsum.sdt.model import SdtModel
from stopsum.study import load_study
from stopsum.sums.choose import choose_counts
from stopsum.sums.data import Observed
from support import write_study


def test_sparse_negative_binomial_counts_have_no_far_better_family(tmp_path, rng):
    """Chance gives a larger model a lead of 12 in AIC about once in a thousand."""
    units, sections = design(60, 12), {"data": {"units": "units.csv"}}
    text = sums_study("group + (1 | person)", frequency={"family": "auto"}, **sections)
    for _ in range(8):
        data = events(units, rng, mean_count=0.5, person_sd=0.3)
        own = load_study(write_study(tmp_path, text, events=data, units=units))
        ranked = pd.DataFrame(choose_counts(own, Observed.of(own, prepare(own)))[1])
        true = ranked.query("family == 'negative_binomial' and not hurdle")
        assert true["aic_above_best"].item() < 12


@pytest.mark.parametrize(("people", "words"), [(5, 400), (4, 100)])
def test_few_people_by_many_words_do_not_fill_the_tree(people, words, tmp_path, rng):
    """At the mode, the words' effects fit one person's ratings and that person's SD ratio is 0."""
    trials, formula = trials_of(people, words), "1 + (1 | person) + (1 | word)"
    person = rng.normal(size=(2, people))[:, trials["person"]]
    cuts = np.linspace(-0.8, 1.7, 5) + 0.5 * person[0, :, None]
    trials = answered(trials, rng, 1.5 + 0.8 * person[1], cuts, 1.3)
    text = study(RATINGS, formula, formula, more="thresholds: 1")
    own = load_study(write_study(tmp_path, text, trials=trials))
    settings = Sampler(chains=1, warmup=60, draws=40, max_treedepth=7)
    posterior = Nuts(SdtModel(own, prepare(own).counts)).sample(settings, 1)
    assert posterior.stats["tree_depth"].mean() < 6.5
