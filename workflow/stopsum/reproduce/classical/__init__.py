"""Checks of the classical route."""

from stopsum.reproduce.suite import Suite

SUITES: dict[str, Suite] = {}
