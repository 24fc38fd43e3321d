"""Small signal detection studies, and trials simulated one by one without the package."""

import numpy as np
import pandas as pd

YES_NO = "{column: said, signal: old}"
RATINGS = "{column: said, scale: [1, 2, 3, 4, 5, 6]}"
BY_PERSON = "1 + (1 | person)"


def study(response=YES_NO, sensitivity=BY_PERSON, criterion=BY_PERSON, data="", more=""):
    """`data` is further keys of that section, with commas between, and `more` is further lines."""
    keys = ["trials: trials.csv", "stimulus: {column: item, noise: new}"]
    keys += [f"response: {response}"] * bool(response) + [data] * bool(data)
    lines = ["model: sdt", f"data: {{{', '.join(keys)}}}"]
    return "\n".join([*lines, f"sensitivity: {sensitivity}", f"criterion: {criterion}", more])


def design(people, words):
    """Everyone sees every word, half of them old. Only old words have a study condition."""
    person, word = np.indices((people, words)).reshape(2, -1)
    is_old = (person + word) % 2 == 1
    return pd.DataFrame(
        {
            "person": person,
            "word": word,
            "item": np.where(is_old, "old", "new"),
            "depth": np.where(is_old, np.where(word // 2 % 2, "deep", "shallow"), ""),
            "block": np.where(word // 4 % 2, "strict", "lax"),
            "age": 20 + 3 * person,
        }
    )


def answered(trials, rng, d, thresholds, sigma=1.0):
    """The thresholds are one row for all trials, or a row each. One threshold gives old/new."""
    noise = rng.normal(size=len(trials))
    evidence = np.where(trials["item"] == "old", d + sigma * noise, noise)
    thresholds = np.atleast_2d(thresholds)
    passed = (evidence[:, None] > thresholds).sum(axis=1)
    return trials.assign(
        said=passed + 1 if thresholds.shape[1] > 1 else np.where(passed, "old", "new")
    )
