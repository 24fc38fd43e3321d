"""Checks of the classical route, and of what the two texts claim in words."""

from stopsum.classical.files import ClassicalFiles
from stopsum.classical.paper_power import cells
from stopsum.reproduce.suite import Suite

PORTAL, CHARITY, CARDS = "portal_gaze_published", "charity_choice_published", "card_sampling"

SUITES = {
    "tutorial_claims": Suite(
        "The PMwG tutorial: its design, and its claims in words", ("lexical_decision",), quick=True
    ),
    "totals": Suite("The distribution of a total (the paper's section 1.2)", quick=True),
    "examples": Suite(
        "The paper's examples (sections 1, 2 and 4), beside simulated replicas",
        (PORTAL, CHARITY, CARDS),
        tuple(str(ClassicalFiles(PORTAL).table(t)) for t in ("simulation", "simulation_totals")),
    ),
    "power_claims": Suite(
        "The paper's power study (section 3)", files=(str(cells.TABLE), str(cells.SECTION))
    ),
    "next_study": Suite(
        "Power for a next study: the quick test against the Bayesian fit",
        files=(str(ClassicalFiles("next_study").record("power")),),
    ),
}
