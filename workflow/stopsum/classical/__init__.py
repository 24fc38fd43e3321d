"""The classical route: the simulation method, the distribution of a total, and power."""
