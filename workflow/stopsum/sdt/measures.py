"""The measures that researchers report, each from d, C and the log SD ratio."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from stopsum.sdt.model import Values


@dataclass(frozen=True)
class Measure:
    part: str  # that parameters.csv lists it under
    needs: tuple[str, ...]  # the parts whose predictors change it
    convention: str
    of: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # of d, C and sigma


def _log_beta(d: np.ndarray, criterion: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    return (criterion**2 - ((criterion - d) / sigma) ** 2) / 2 - np.log(sigma)


_SEPARATION, _ALL = ("sensitivity", "variance"), ("sensitivity", "criterion", "variance")
MEASURES = {
    "d'": Measure(
        "sensitivity",
        ("sensitivity",),
        "The signal's mean less the noise's, in noise SDs.",
        lambda d, criterion, sigma: d,
    ),
    "d_a": Measure(
        "sensitivity",
        _SEPARATION,
        "The same distance in units of the root mean square of the two SDs.",
        lambda d, criterion, sigma: d * np.sqrt(2 / (1 + sigma**2)),
    ),
    "AUC": Measure(
        "sensitivity",
        _SEPARATION,
        "The area under the model's ROC (A_z), where 0.5 is chance.",
        lambda d, criterion, sigma: ndtr(d / np.sqrt(1 + sigma**2)),
    ),
    "C": Measure(
        "criterion",
        ("criterion",),
        "The criterion from the noise mean, in noise SDs. Higher is more conservative.",
        lambda d, criterion, sigma: criterion,
    ),
    "c": Measure(
        "criterion",
        ("sensitivity", "criterion"),
        "The criterion from the midpoint of the two means, C - d'/2. Above 0 is conservative.",
        lambda d, criterion, sigma: criterion - d / 2,
    ),
    "beta": Measure(
        "criterion",
        _ALL,
        "The signal's density over the noise's at the criterion. Above 1 is conservative.",
        lambda d, criterion, sigma: np.exp(_log_beta(d, criterion, sigma)),
    ),
    "log(beta)": Measure("criterion", _ALL, "Its natural log, which contrasts use.", _log_beta),
    "sd_ratio": Measure(
        "variance",
        ("variance",),
        "The signal's SD over the noise's.",
        lambda d, criterion, sigma: sigma,
    ),
    "zROC slope": Measure(
        "variance",
        ("variance",),
        "Of z(hits) against z(false alarms): the noise's SD over the signal's.",
        lambda d, criterion, sigma: 1 / sigma,
    ),
}
ONLY_UNEQUAL = ("d_a", "sd_ratio", "zROC slope")  # otherwise d', 1 and 1


def measures_of(values: Values) -> Values:
    sigma = np.exp(values.get("variance", np.zeros(())))
    return {
        name: measure.of(values["sensitivity"], values["criterion"], sigma)
        for name, measure in MEASURES.items()
        if "variance" in values or name not in ONLY_UNEQUAL
    }


def classical(
    hits: np.ndarray, signals: np.ndarray, false_alarms: np.ndarray, noises: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """d' and c from the two rates, with the log-linear correction (Hautus, 1995).

    There are none for someone who always gave one answer: the correction alone would set them.
    """
    hit, false_alarm = (
        ndtri((k + 0.5) / (n + 1)) for k, n in ((hits, signals), (false_alarms, noises))
    )
    said = hits + false_alarms
    is_known = (signals > 0) & (noises > 0) & (said > 0) & (said < signals + noises)
    known = np.where(is_known, 1.0, np.nan)
    return (hit - false_alarm) * known, -(hit + false_alarm) / 2 * known
