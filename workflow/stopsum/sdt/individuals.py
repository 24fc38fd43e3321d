"""Each person's estimates, beside those that the two rates alone give."""

import numpy as np
import pandas as pd
from scipy import sparse

from stopsum.core.posterior import Posterior
from stopsum.core.table import SHOWN, drop_hint
from stopsum.core.wording import listed, tails
from stopsum.sdt.conditions import Pairing, people
from stopsum.sdt.formulas import participant_of
from stopsum.sdt.measures import classical, measures_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

DRAWS = 1000
NEVER, ALWAYS = 'never answered "signal"', 'always answered "signal"'


def individuals(
    study: SdtStudy, model: SdtModel, posterior: Posterior, pairs: list[Pairing]
) -> pd.DataFrame:
    """One row a person and signal condition. The model's values average over those trials."""
    (names, person), trials = people(study, model), model.trials
    said, draws = model.counts[:, model.first_signal :].sum(axis=1), posterior.values(DRAWS)
    tables = []
    for pair in pairs:
        hits, signals, false_alarms, noises = (
            np.bincount(person[cells], count[cells], len(names)).astype(int)
            for cells in (pair.signal, pair.noise)
            for count in (said, trials)
        )
        owner = person[pair.signal]
        shares = (trials[pair.signal] / signals[owner], (owner, np.arange(len(owner))))
        average = sparse.csr_array(shares, shape=(len(names), len(owner)))
        values = {
            part: average @ model.hierarchy.matrix[rows[pair.signal]] @ draws.T
            for part, rows in model.rows.items()
            if part not in model.gaps
        }
        found, columns = measures_of(values), {"Participant": names, "Condition": pair.label}
        simple = dict(zip(("d'", "c"), classical(hits, signals, false_alarms, noises), strict=True))
        table = pd.DataFrame(columns).assign(Hits=hits, Signals=signals)
        table[["False alarms", "Noises"]] = np.c_[false_alarms, noises]
        for name in simple:
            table[name] = found[name].mean(axis=1)
            ends = np.quantile(found[name], tails(study.interval), axis=1)
            table[[f"{name} lower", f"{name} upper"]] = ends.T
            table[f"Classical {name}"] = simple[name]
        for name in ("d_a", "sd_ratio") if model.is_unequal else ():
            table[name] = found[name].mean(axis=1)
        one_sided = [hits + false_alarms == 0, hits + false_alarms == signals + noises, noises == 0]
        table["Note"] = np.select(one_sided, [NEVER, ALWAYS, "no noise trials"], "")
        tables.append(table[signals > 0])
    table = pd.concat(tables).sort_index(kind="stable").reset_index(drop=True)
    return table if table["Note"].ne("").any() else table.drop(columns="Note")


def one_sided_observers(study: SdtStudy, model: SdtModel) -> list[str]:
    """Warnings about people whose answers say nothing of their sensitivity."""
    (names, person), columns = people(study, model), participant_of(study)
    counts = np.stack([np.bincount(person, column) for column in model.counts.T], axis=1)
    only = np.where((counts > 0).sum(axis=1) == 1, counts.argmax(axis=1), -1)
    warnings = []
    for answer in np.unique(only[only >= 0]):
        who = [names[at] for at in np.flatnonzero(only == answer)]
        did = f"always gave the rating {model.answers[answer]}"
        shown = who if len(who) <= SHOWN else [*who[:SHOWN], f"{len(who) - SHOWN} more"]
        warnings.append(
            f"Participant{'s' * (len(who) > 1)} {listed(shown)} "
            f"{did if model.gaps else (NEVER, ALWAYS)[answer]}, which says nothing about "
            "sensitivity. No classical d' is given, and the model's comes from the group. Check "
            "that the responses were recorded. "
            + (drop_hint(column=columns[0], values=who) if len(columns) == 1 else "")
        )
    return warnings
