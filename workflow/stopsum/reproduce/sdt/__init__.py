"""Checks of signal detection."""

from stopsum.reproduce.suite import Suite

SUITES = {
    "tutorial_trials": Suite("The PMwG tutorial: its eight made-up trials", quick=True),
    "lexical_decision": Suite(
        "The PMwG tutorial: lexical decision", ("lexical_decision",), quick=True
    ),
}
