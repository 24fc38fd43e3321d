"""Checks of the Bayesian sums models."""

from stopsum.reproduce.suite import Suite

SUITES = {
    "reading": Suite("Reading", ("reading",), quick=True),
    "purchases": Suite("CDNOW purchases", ("purchases",), quick=True),
    "replicas": Suite(
        "Simulated replicas: recovery of the values that they were simulated from",
        ("portal_gaze", "charity_choice", "card_sampling", "word_memory"),
        quick=True,
    ),
    "advertisement_gaze": Suite("Simulated replica: advertisement gaze", ("advertisement_gaze",)),
    "scene_recognition": Suite("Scene recognition", ("scene_recognition",)),
    "property_claims": Suite("Property claims", ("property_claims",)),
    "motor_claims": Suite("Motor claims", ("motor_claims",)),
}
