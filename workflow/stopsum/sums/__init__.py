"""Randomly stopped sums: how many events, how large each, and their total."""
