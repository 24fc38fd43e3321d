"""Drafting a study of signal detection."""

from argparse import Namespace

from stopsum.core.spelling import folded
from stopsum.core.table import Table, yaml_text
from stopsum.drafting import columns
from stopsum.drafting.columns import MOST_LEVELS, chosen, is_numeric, levels, line, named
from stopsum.errors import StopsumError
from stopsum.sdt.schema import MAX_RATINGS

NOISE = (
    *("noise", "new", "lure", "foil", "absent", "nonword", "non-word", "nw", "distractor"),
    *("unstudied", "no", "n", "false", "0", "-1"),
)
OUTCOMES = ("hits", "misses", "false_alarms", "correct_rejections")


def roles(trials: Table, options: Namespace) -> dict[str, str]:
    """The columns of one of the layouts, or nothing where none is recognised."""
    names = list(trials.frame)
    if all(named(role, names) for role in OUTCOMES):
        return {role: named(role, names)[0] for role in OUTCOMES}

    def few(found: list[str], most: int) -> list[str]:
        sizes = {c: trials.frame[c].nunique() for c in found}
        return [c for c in found if 1 < sizes[c] <= 2 * most and 1 < len(levels(trials, c)) <= most]

    answers = chosen(trials, options.response) or few(named("response", names), MAX_RATINGS)
    role = "response" if answers else "accuracy"
    answers = answers or few(named("accuracy", names), 2)
    others = [column for column in names if column not in answers[:1]]
    stimuli = chosen(trials, options.stimulus) or few(named("stimulus", others), MOST_LEVELS)
    stimuli = stimuli or [
        c
        for c in few(others, MOST_LEVELS)
        if not is_numeric(trials, c) and _noise(levels(trials, c))
    ]
    return {"stimulus": stimuli[0], role: answers[0]} if stimuli and answers else {}


def _noise(labels: list[str]) -> list[str]:
    return [label for label in labels if folded(label) in NOISE]


def draft(trials: Table, person: str, options: Namespace) -> list[str]:
    """The lines that follow the source."""
    if not (found := roles(trials, options)):
        raise StopsumError(
            f"{trials.name}: which columns have what was shown and what was answered? Name them "
            f"with --stimulus and --response. There are: {', '.join(trials.frame)}."
        )
    names, declared = list(trials.frame), {}
    if "stimulus" in found:
        stimulus, shown = found["stimulus"], levels(trials, found["stimulus"])
        noise = _noise(shown) or shown[:1]
        entry = yaml_text({"column": stimulus, "noise": _one_or_more(noise)})
        layout = [line(f"  stimulus: {entry}", "check: every other level is a signal")]
        layout.append(_answer_line(trials, found))
        for column in named("count", names)[:1]:
            found["count"] = column
            layout.append(line(f"  count: {yaml_text(column)}", "check: the trials in each row"))
        complete = ~trials.is_missing(stimulus, is_label=True)
        signals = trials.subset(complete & ~trials.is_in(stimulus, noise))
        declared[stimulus] = noise + [level for level in shown if level not in noise]
    else:
        layout = [f"  outcomes: {yaml_text(found)}"]
        stimulus, signals, complete = "", trials, ~trials.is_missing(person, is_label=True)
    skipped = [
        n for role in ("response", "accuracy", "trial", "session") for n in named(role, names)
    ]
    candidates = [c for c in names if c not in (person, *found.values(), *skipped)]
    on_signals = columns.factors_among(signals, [*declared, *candidates])
    every = trials.subset(complete)
    # A criterion cannot depend on what was shown, which the observer does not know.
    on_all = [
        factor
        for factor in columns.factors_among(every, on_signals)
        if not stimulus
        or (
            columns.distinct(every.subset(every.is_in(stimulus, noise)), [factor])
            == columns.distinct(every, [factor])
            and factor != stimulus
        )
    ]
    declared |= {f: levels(signals, f) for f in on_signals if f not in declared}
    people = [person] * (columns.distinct(every, [person]) > 1)
    items = columns.crossed_items(every, person, [person, *found.values(), *declared])
    return [
        *layout,
        line("  exclude:", "nothing is dropped unless it is listed here"),
        *(
            columns.suggested_exclusions(trials, [person, *found.values()], [])
            or [f"    # - {{column: {yaml_text(person)}, values: [pilot]}}"]
        ),
        *columns.factor_lines(
            declared, [c for c in names if c not in (person, *found.values(), *declared, *items)]
        ),
        line("sensitivity:", "d', on signal trials"),
        f"  formula: {columns.formula(signals, on_signals, people + items)}",
        line("criterion:", "the bias against answering 'signal'"),
        f"  formula: {columns.formula(every, on_all, people + items)}",
    ]


def _one_or_more(labels: list[str]) -> str | list[str]:
    return labels[0] if len(labels) == 1 else labels


def _answer_line(trials: Table, found: dict[str, str]) -> str:
    column = found.get("response") or found["accuracy"]
    answers = levels(trials, column)
    if not answers:
        raise StopsumError(f"{trials.name}: the column '{column}' is empty.")
    if "accuracy" in found:
        right = [a for a in answers if folded(a) in ("1", "true", "yes", "correct")] or answers[-1:]
        entry = yaml_text({"column": column, "correct": right[0]})
        return line(f"  accuracy: {entry}", "check: the value of a correct answer")
    if len(answers) > 2 and all(answer.isdecimal() for answer in answers):
        ratings = sorted(map(int, answers))
        scale = [str(rating) for rating in range(ratings[0], ratings[-1] + 1)[: MAX_RATINGS + 1]]
        signal = {"signal": scale[len(scale) // 2 + 1 :]} if len(scale) % 2 else {}
        entry = yaml_text({"column": column, "scale": scale} | signal)
        return line(f"  response: {entry}", "check: from surest noise to surest signal")
    sizes = trials.frame[column].value_counts()
    usual = sorted(answers, key=lambda answer: -sizes[answer])[:2]
    signal_answer = next((a for a in sorted(usual, reverse=True) if not _noise([a])), usual[0])
    entry = yaml_text({"column": column, "signal": signal_answer})
    return line(f"  response: {entry}", "check: the answer that means signal")
