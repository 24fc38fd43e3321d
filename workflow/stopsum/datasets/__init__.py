"""Registered data sets: where they come from, and one adapter each that makes tidy tables."""
