"""Checked Bayesian analyses of randomly stopped sums and signal detection."""

__version__ = "0.1.0"
RESULTS_FORMAT = 1
