"""What the tutorial says of its data and its fit, beyond the numbers that it prints."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import norm

from stopsum.core.files import read_json
from stopsum.core.posterior import load_posterior
from stopsum.core.prepared import load_prepared
from stopsum.paths import BUNDLED_STUDIES, StudyFiles
from stopsum.reproduce.result import Result, claim, estimates, judged, near
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy
from stopsum.study import load_study

NAME = "lexical_decision"
UNCHECKED = {
    "The chains reach the posterior in several iterations, and each person's log-likelihood "
    "then stays level (Figures 2.4 and 2.5)": "Burn-in draws are not kept, and the figures are "
    "not in our copy.",
    "The adaptation stage is short, and ends once each person has 20 unique particles": (
        "It describes one run of the R package, whose length is not printed."
    ),
    "The response times and accuracies of Table 2.2": "The model reads neither.",
}


def results() -> Iterator[Result]:
    study, files = load_study(BUNDLED_STUDIES / f"{NAME}.yaml"), StudyFiles(NAME)
    assert isinstance(study, SdtStudy)
    prepared = load_prepared(files, study.factors)
    trials = prepared.long
    yield near("People", trials["subject"].nunique(), 19, 0)
    cells = len(prepared.counts.drop_duplicates(["condition", "stim", "resp"]))
    yield near("Cells of the design", cells, 16, 0)
    for condition, share in (("w", 0.75), ("nw", 0.25)):
        words = (trials.loc[trials["condition"] == condition, "stim"] != "nw").mean()
        yield near(f"Share of words in '{condition}' blocks", words, share, 0.005)
    first = trials[trials["subject"] == "1"]
    printed = {"w": "lf hf nw lf vlf hf", "nw": "lf hf nw nw nw nw"}
    for condition, stimuli in printed.items():
        wanted = [f"{stim} {'NW' if stim == 'nw' else 'W'}" for stim in stimuli.split()]
        own = first[first["condition"] == condition]
        ours = ", ".join(own["stim"].astype(str) + " " + own["resp"].astype(str))
        found = ", ".join(wanted) in ours
        yield judged(
            f"Table 2.2: six successive trials of person 1 in '{condition}' blocks",
            ", ".join(wanted),
            "found" if found else "not found",
            found,
        )

    model = SdtModel(study, prepared.counts)
    names = [term for _, term in model.hierarchy.coefficient_names]
    terms = ["condition[w]", "condition[nw]", "stim[hf]", "stim[lf]", "stim[vlf]"]
    by_count, by_trial = [], []
    for values in ((1, 0.5, 3, 1.8, 0.7), (1, 0.8, 2.7, 1.8, 1.3)):
        named = dict(zip(terms, np.log(values), strict=True))
        columns = np.zeros(model.hierarchy.n_columns)
        columns[: len(names)] = [named[name] for name in names]
        by_count.append(float(np.sum(model.log_likelihood(model.hierarchy.predictor(columns)))))
        d, c = (
            (f"{column}[" + trials[column].astype(str) + "]").map(named).fillna(0)
            for column in ("stim", "condition")
        )
        by_trial.append(norm.logcdf(np.where(trials["resp"] == "W", d - c, c - d)).sum())
    yield claim(
        "The log-likelihood is the same by trial and by count",
        "; ".join(f"{a:,.2f} and {b:,.2f}" for a, b in zip(by_trial, by_count, strict=True)),
        np.allclose(by_trial, by_count, rtol=0, atol=0.005),
        "At both printed parameter vectors, to the printed precision.",
    )
    yield claim(
        "The second parameter vector is the more likely",
        f"by {by_count[1] - by_count[0]:,.2f}",
        by_count[1] > by_count[0],
        "Its log-likelihood is higher. The made-up trials' two values are in their own table.",
    )

    means = estimates(NAME, "parameters", "stan")["mean"]
    criteria = means[[f"criterion {term}" for term in terms[:2]]].to_numpy()
    d = means[[f"sensitivity {term}" for term in terms[2:]]].to_numpy()
    yield claim(
        "Words lie above non-words, and the criterion lies between them",
        f"criteria {criteria[0]:.2f} and {criteria[1]:.2f}; word means from {d.min():.2f}",
        criteria.min() > 0 and criteria.max() < d.min(),
        "For the posterior means of the group.",
    )
    yield claim(
        "A bias towards 'word' moves the criterion to the left",
        f"{criteria[0]:.2f} in word blocks, {criteria[1]:.2f} in non-word blocks",
        criteria[0] < criteria[1],
        "The criterion is lower where most strings are words.",
    )
    fit = read_json(files.summary)["fits"]["pmwg"]
    draws = load_posterior(files.posterior("pmwg")).coefficients
    rhat, widest = fit["convergence"]["rhat"], draws.std(axis=(0, 1)).max()
    yield claim(
        "The traces of the group means are stationary and thin (Figure 2.4)",
        f"R-hat {rhat:.3f}; largest SD {widest:.2f}",
        rhat < 1.01 and widest < 0.5,
        "PMwG's R-hat is under 1.01, and no SD reaches 0.5.",
    )
    seen = trials.assign(word=trials["resp"] == "W").groupby(["stim", "condition"], observed=True)
    posterior = load_posterior(files.posterior("stan"))
    chances = []
    for values in posterior.values(20):
        d, c = (
            model.hierarchy.matrix_for(part, trials) @ values
            for part in ("sensitivity", "criterion")
        )
        chances.append(norm.cdf(np.where(trials["stim"] == "nw", 0, d) - c))
    fitted = np.bincount(seen.ngroup(), np.mean(chances, axis=0)) / seen.size().to_numpy()
    apart = np.abs(fitted - seen["word"].mean().to_numpy()).max()
    yield claim(
        "The model fits the share of 'word' responses in each cell well (Figure 2.6)",
        f"at most {apart:.3f} apart",
        apart < 0.05,
        "The mean of 20 posterior draws is within 0.05 in all eight cells.",
    )
    for words, why in UNCHECKED.items():
        yield Result(words, "stated in words", "", "not checkable", why)
