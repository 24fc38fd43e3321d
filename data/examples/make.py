"""Writes the simulated example files. Run it from this folder."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

rng = np.random.default_rng(7)
PEOPLE = 24


def design(trials: int) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    person, trial = np.divmod(np.arange(PEOPLE * trials), trials)
    frame = pd.DataFrame({"participant": [f"p{n + 1:02}" for n in person], "trial": trial + 1})
    return frame, person, trial


# A loss frame multiplies the number of fixations by 1.3, and their duration by 1.1.
trials, person, trial = design(12)
loss = (person + trial) % 2
trials["frame"] = np.where(loss, "loss", "gain")
own = rng.normal(0, [0.3, 0.1, 0.15, 0.05], (PEOPLE, 4))[person]
rate = 4 * np.exp(own[:, 0] + (np.log(1.3) + own[:, 1]) * loss)
size = 240 * np.exp(own[:, 2] + (np.log(1.1) + own[:, 3]) * loss + rng.normal(0, 0.1, len(loss)))
unit = np.arange(len(trials)).repeat(rng.poisson(rate * rng.gamma(10, 0.1, len(rate))))
durations = rng.gamma(6, size[unit] / 6).round().astype(int)
durations[rng.choice(len(unit), 3, replace=False)] = 0  # as a tracker logs a lost sample
fixations = trials.loc[unit, ["participant", "trial"]].assign(duration=durations)
trials.to_csv("simulated_trials.csv", index=False)
fixations.to_csv("simulated_fixations.csv", index=False)

# d' is 1 after shallow study and 1.6 after deep study.
answers, person, trial = design(48)
is_old, is_deep = trial % 2, trial // 2 % 2
own = rng.normal(0, [0.3, 0.2, 0.25], (PEOPLE, 3))[person]
evidence = is_old * (1 + own[:, 0] + (0.6 + own[:, 1]) * is_deep) - 0.65 - own[:, 2]
answers["stimulus"] = np.where(is_old, "old", "new")
answers["encoding"] = np.where(is_old, np.where(is_deep, "deep", "shallow"), "")
answers["response"] = np.where(rng.random(len(answers)) < ndtr(evidence), "old", "new")
answers.to_csv("simulated_recognition.csv", index=False)
