"""What a table's columns look like, and which roles their names suggest."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from stopsum.core.design import distinct_by
from stopsum.core.formula import in_formula
from stopsum.core.spelling import by_fold, folded, respelt
from stopsum.core.table import Table, absent, natural_order, stop_on, yaml_text

# The likeliest names first. A name is matched in lower case, with _ between its words.
ROLES = {
    "participant": (
        r"(participant|subject|subj|sub|person|observer|ppt?|ppn)_?(id|nr|no|num|number|name|code)?",
        r"recording_session_label|pid|sid|worker_?id|prolific_pid|run_id|proband|vp|sujet",
        r"(customer|client|holder|policy|policyholder|user|patient|reader)_?(id|nr|no|num|number)?",
        r"id|id_?pol",
    ),
    "trial": (r"trial_?(id|index|nr|no|num|number)?|trials_this_?n", r"round|year|period|visit"),
    "session": (r"(session|block|run)_?(id|index|nr|no|num|number)?",),
    "item": (r"(item|word|image|picture|face|scene|passage|sentence|stimulus)_?(id|nr|no|name)?",),
    "magnitude": (
        r"(current_fix|fix|fixation|gaze_event)_?(duration|dur)(_ms)?",
        r"(.*_)?(duration|dur|dwell|dauer|durée)(_.*)?",
        r"(.*_)?(amount|claim|loss|cost|paid|payment|dollars|euros|spend|size|price)",
    ),
    "start": (r"(.*_)?(start|onset|begin)(_?time|_ms|_s)?",),
    "end": (r"(.*_)?(end|offset|stop)(_?time|_ms|_s)?",),
    "exposure": (r"exposure|expo",),
    "stimulus": (
        r"(stim|stimulus|item|probe|word|trial)_?(type|class|status)|old_?new|is_?old|status",
        r"stim|stimulus|signal|target|probe|truth|studied|present|old",
    ),
    "response": (r"response|resp|answer|said|say_?old|choice|rating", r".*_keys|confidence|key"),
    "accuracy": (r"(.*_)?(accuracy|acc|correct|corr)",),
    "count": (r"n|count|freq|frequency",),
    "hits": (r"(n_)?hits?",),
    "misses": (r"(n_)?miss(es)?",),
    "false_alarms": (r"(n_)?(false_?alarms?|fas?)",),
    "correct_rejections": (r"(n_)?(correct_?rejections?|crs?)",),
}
REFERENCES = ("control", "baseline", "neutral", "placebo", "none", "no", "false", "low")
MOST_LEVELS = 8


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def named(role: str, columns: Iterable[str]) -> list[str]:
    words = {column: _words(column) for column in columns}
    found = [
        c for pattern in ROLES[role] for c, name in words.items() if re.fullmatch(pattern, name)
    ]
    return list(dict.fromkeys(found))


def chosen(table: Table, name: str | None) -> list[str]:
    """The column that the user named, if any."""
    names = respelt([name], table.frame) if name else []
    stop_on(absent(names, table))
    return names


def levels(table: Table, column: str) -> list[str]:
    """One spelling of each, with a likely reference first."""
    present = table.frame[column][~table.is_missing(column, is_label=True)]
    ordered = natural_order(present.array.remove_unused_categories().categories)
    ordered = ordered if is_numeric(table, column) else ordered.sort_values()
    names = [spellings[0] for spellings in by_fold(ordered).values()]
    return sorted(names, key=lambda name: folded(name) not in REFERENCES)


def is_numeric(table: Table, column: str) -> bool:
    """Mostly, so that a stray word is reported and does not make a factor."""
    present = table.frame[column][~table.is_missing(column, is_label=False)]
    return bool(len(present) and present.str.fullmatch(r"[-+]?[.,]?\d[\d.,e +-]*").mean() > 0.9)


def distinct(table: Table, columns: Sequence[str]) -> int:
    return len(distinct_by(table.frame, columns)[0])


def varies(table: Table, column: str, within: Sequence[str]) -> bool:
    return distinct(table, [*within, column]) > distinct(table, within)


def factors_among(table: Table, columns: Iterable[str], most: int = 3) -> list[str]:
    """Complete columns with a few levels, none of which the earlier ones determine."""
    found: list[str] = []
    for column in columns:
        size = table.frame[column].nunique()
        if not 1 < size <= min(2 * MOST_LEVELS, len(table) / 2) or len(found) == most:
            continue
        limit = 2 if is_numeric(table, column) else MOST_LEVELS
        if (
            1 < len(levels(table, column)) <= limit
            and not table.is_missing(column, is_label=True).any()
            and all(varies(table, column, [c]) and varies(table, c, [column]) for c in found)
            and varies(table, column, found)
        ):
            found.append(column)
    return found


def formula(table: Table, factors: list[str], groups: list[str], slopes: bool = True) -> str:
    """A factor that changes within a group gets a slope there, if its cells have several rows."""
    terms = [in_formula(factor) for factor in factors] or ["1"]
    for group in groups:
        varying = [
            in_formula(factor)
            for factor in factors
            if slopes
            and group == groups[0]
            and distinct(table, [group, factor]) >= 1.5 * distinct(table, [group])
            and len(table) >= 2 * distinct(table, [group, factor])
        ]
        terms.append(f"({' + '.join(['1', *varying])} | {in_formula(group)})")
    text = " + ".join(terms)
    return text if re.fullmatch(r"\w[\w .+()|]*|1", text) else yaml_text(text)


def crossed_items(table: Table, person: str, taken: Iterable[str]) -> list[str]:
    """A column of items that several people saw."""
    return [
        column
        for column in named("item", [c for c in table.frame if c not in taken])
        if distinct(table, [column]) > MOST_LEVELS
        and distinct(table, [column, person]) >= 2 * distinct(table, [column])
        and varies(table, column, [person])
        and not table.is_missing(column, is_label=True).any()
    ][:1]


def suggested_exclusions(table: Table, labels: Iterable[str], positive: Iterable[str]) -> list[str]:
    """Commented out: dropping rows is the researcher's decision."""
    tests: list[tuple[str, str, np.ndarray]] = [
        (column, "missing: true", table.is_missing(column, is_label=True)) for column in labels
    ]
    for column in positive:
        tests.append((column, "missing: true", table.is_missing(column, is_label=False)))
        tests.append((column, "at_most: 0", table.parsed(column) <= 0))
    return [
        f"    # - {{column: {yaml_text(column)}, {test}}}  # rows: {rows.sum():,}"
        for column, test, rows in tests
        if rows.any()
    ]


def line(text: str, comment: str = "") -> str:
    return f"{text:38}  # {comment}" if comment else text


def factor_lines(declared: dict[str, list[str]], unused: Iterable[str]) -> list[str]:
    entries = [f"  {yaml_text({name: values})[1:-1]}" for name, values in declared.items()]
    others = [yaml_text(name) for name in unused]
    listed = ", ".join(others[:20] + ["..."] * (len(others) > 20))
    return [
        line("factors:", "the first level is the reference"),
        *entries,
        *[f"# Columns not used: {listed}"] * bool(others),
        "# A predictor that is not under factors is read as a number.",
    ]
