"""Checks of signal detection."""

from stopsum.reproduce.suite import Suite

SUITES = {
    "tutorial_trials": Suite("The PMwG tutorial: its eight made-up trials", quick=True),
    "lexical_decision": Suite(
        "The PMwG tutorial: lexical decision", ("lexical_decision",), quick=True
    ),
    "recognition": Suite(
        "Old/new recognition, as Vuorre fitted it",
        ("old_new_recognition", "koen_old_new"),
    ),
    "koen_ratings": Suite("Koen's confidence ratings, with unequal variance", ("koen_ratings",)),
    "people_and_items": Suite("Ratings of people crossed with items", ("people_and_items",)),
}
