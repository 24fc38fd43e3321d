"""The model and its findings in words."""

import numpy as np

from stopsum.core.contrasts import RAISED, Comparison
from stopsum.core.findings import Draws
from stopsum.core.wording import counted, estimate, listed, number
from stopsum.sdt.formulas import formulas_of, participant_of
from stopsum.sdt.model import SdtModel
from stopsum.sdt.schema import SdtStudy

GREEN = (
    "Green, D. M., & Swets, J. A. (1966). Signal detection theory and psychophysics. "
    "New York: Wiley."
)
ROUDER = (
    "Rouder, J. N., & Lu, J. (2005). An introduction to Bayesian hierarchical models with an "
    "application in the theory of signal detection. Psychonomic Bulletin & Review, 12, 573-604."
)
ORIGINS = {"midpoint": "c, from the midpoint of the two means", "noise": "C, from the noise mean"}


def kind_of(model: SdtModel) -> str:
    variance = "unequal" if model.is_unequal else "equal"
    return f"{variance}-variance {'rating' if model.gaps else 'yes/no'} model"


def effects_note(study: SdtStudy) -> str:
    note = (
        f"Sensitivity is d', in noise SDs, and the criterion is {ORIGINS[study.criterion.origin]}."
    )
    return note + " Variance is the log of the signal's SD over the noise's." * study.is_unequal


def notes(study: SdtStudy, model: SdtModel) -> list[str]:
    found = []
    if model.gaps:
        below, above = model.answers[model.first_signal - 1 : model.first_signal + 1]
        found.append(f"The criterion is the threshold between the ratings {below} and {above}.")
    if len(model.hierarchy.blocks) > 1 and not study.data.participant:
        person = ":".join(participant_of(study))
        found.append(f"People are identified by {person}. If that is wrong, set data.participant.")
    return found


def sentences(study: SdtStudy, wanted: list[Comparison], effects: Draws) -> list[str]:
    criterion = f"the criterion {ORIGINS[study.criterion.origin][0]}"
    names = {"sensitivity": "d'", "criterion": criterion, "variance": "the SD ratio"}
    found = []
    for comparison in wanted:
        is_level, clauses = comparison.name == "Intercept", []
        for part, name in names.items():
            draws = effects.get((part, comparison.name), np.zeros(1))
            if np.ptp(draws) < 1e-10:  # this part has no such predictor
                continue
            verb = "changes by a factor of" if part == "variance" else "changes by"
            value = estimate(draws, study.interval, np.exp if part == "variance" else np.asarray)
            clauses.append(f"{name} {'is' if is_level else verb} {value}")
        if clauses:
            found.append(f"{_opening(study, comparison)}, {listed(clauses)}.")
    return found


def _opening(study: SdtStudy, comparison: Comparison) -> str:
    settings = [setting for _, setting in comparison.settings]
    if comparison.name in study.contrasts:
        return f'In the contrast "{comparison.name}"'
    if len(settings) == 1:
        at = [f"{k} {number(v) if isinstance(v, float) else v}" for k, v in settings[0]]
        return "For a typical participant" + (f" at {listed(at)}" if at else "")
    if len(settings) > 2:
        return f"In the interaction {comparison.name}, a difference of differences"
    ((column, level),) = settings[0]
    if level is RAISED:
        return f"With each rise of 1 in {column}"
    return f"From {column} {settings[1][0][1]} to {level}"


def equations(study: SdtStudy, model: SdtModel) -> list[str]:
    def written(part: str) -> str:
        section, person = getattr(study, part), ":".join(participant_of(study))
        return (section and section.formula) or ("1" + f" + (1 | {person})" * bool(person))

    sigma = "\N{GREEK SMALL LETTER SIGMA}"
    scaled = f"(d \N{MINUS SIGN} {'t[k]' if model.gaps else 'C'})"
    scaled = f"({scaled} / {sigma})" if model.is_unequal else scaled
    event = "rating above the k-th" if model.gaps else '"signal"'
    lines = [
        f"P({event}) = Φ{scaled}, with d = 0{f' and {sigma} = 1' * model.is_unequal} for noise"
    ]
    if model.gaps:
        lines.append(f"t[{model.first_signal}] = C, and t[k + 1] = t[k] + gap[k]")
    left = {"sensitivity": "d", "criterion": "C", "thresholds": "log gap[k]"}
    lines += [f"{left.get(part, f'log {sigma}')} ~ {written(part)}" for part in formulas_of(study)]
    return lines + [
        f"effects of each {block.name} ~ multivariate normal(0, Σ[{block.name}]), across all parts"
        for block in model.hierarchy.blocks
    ]


def methods(study: SdtStudy, model: SdtModel) -> str:
    blocks = model.hierarchy.blocks
    what = f"ratings on a {len(model.answers)}-point scale" if model.gaps else "yes/no answers"
    text = (
        f"We analysed {counted(model.trials.sum(), 'trial')} of {what} with a Bayesian "
        f"{kind_of(model)} of signal detection with normal evidence (Green & Swets, 1966). "
        f"Sensitivity (d') is in units of the noise SD, and the criterion is "
        f"{ORIGINS[study.criterion.origin]}."
    )
    if model.gaps:
        text += " The other thresholds were kept in order by modelling the logs of their gaps."
    if blocks:
        groups = listed(f"{block.name} ({len(block.levels):,} levels)" for block in blocks)
        text += (
            f" Parameters varied by {groups}, with correlated normal effects (Rouder & Lu, 2005)."
        )
    return text


def references(model: SdtModel) -> list[str]:
    return [GREEN, ROUDER] if model.hierarchy.blocks else [GREEN]
